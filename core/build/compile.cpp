#include "build/compile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <set>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/parallel.hpp"
#include "base/process.hpp"
#include "base/system.hpp"
#include "build/inputs.hpp"
#include "build/nvcc.hpp"
#include "build/toolkit.hpp"

namespace culab {
namespace {

namespace fs = std::filesystem;

/// nvcc, with the flags and libraries apart. Its sources are relative to the request's folder.
struct Invocation {
  os::Path nvcc;
  Strings sources, flags, libraries;
};

/// Such as -Xcompiler=-fopenmp, which every source needs as well as the link.
void move_compiler_flags(Strings& libraries, Strings& flags) {
  Strings rest;
  for (std::size_t i = 0; i < libraries.size(); ++i) {
    const bool moves =
        libraries[i].starts_with("-Xcompiler") || (i > 0 && libraries[i - 1] == "-Xcompiler");
    (moves ? flags : rest).push_back(libraries[i]);
  }
  libraries = rest;
}

Invocation prepare(const CompileRequest& request) {
  const auto nvcc = find_cuda_tool("nvcc");
  if (!nvcc)
    throw UsageError(
        "compiling a .cu file needs nvcc; install the CUDA Toolkit, and put its bin on PATH or set "
        "CUDA_HOME");
  Invocation invocation{*nvcc, {}, request.flags, request.libraries};
  for (const os::Path& source : request.sources) {
    invocation.sources.push_back("." / fs::relative(source, request.folder));
    refuse_for_shell(fs::relative(source, request.folder), "\"$`\\\n");
  }
  for (Strings* words : {&invocation.flags, &invocation.libraries})
    std::ranges::transform(*words, words->begin(), with_home);
  invocation.flags =
      choose_flags(invocation.flags, request.cards,
                   request.cards.empty() ? request.cards : known_architectures(*nvcc));
  invocation.libraries = link_flags(invocation.libraries);
  move_compiler_flags(invocation.libraries, invocation.flags);
  for (const std::string& flag : concat(invocation.flags, invocation.libraries))
    refuse_for_shell(flag, "\"$`\\\n;&|<>");
  return invocation;
}

/// nvcc passes its arguments through a shell and splits some at commas, so it gets tame paths.
Strings flags_for(Product product, const os::Path& scratch) {
  if (product == Product::cubin) return {"-cubin"};
  // Lines and a frame for every call.
  if (product == Product::program)
    return {"-g", "-Xcompiler=-fno-optimize-sibling-calls,-Wformat,-Wcomment"};
  fs::create_directory_symlink(os::installation(), scratch / "culab");
  return {"-shared", "-Xcompiler=-fPIC", "-I", scratch / "culab/include",
          "-Xlinker=--version-script=" + (scratch / "culab/lib/cmake/culab/exports.map").string()};
}

std::string digest_of_sources(const Strings& files) {
  std::set<std::string> digests{os::environment("NVCC_PREPEND_FLAGS") +
                                os::environment("NVCC_APPEND_FLAGS")};
  for (const std::string& file : files) digests.insert(digest_of_source(file));
  return digest(join({digests.begin(), digests.end()}, ""));
}

/// What a build would be made from, if it were made now.
struct Ingredients {
  Strings own;  // The sources, then the user's headers and options files.
  std::string source_digest;
  std::string digest;  // Of everything. Empty if the linker did not tell what it would read.
};

Ingredients find_ingredients(const Invocation& invocation, const CompileRequest& request) {
  const os::TemporaryFolder scratch;
  const Strings nvcc = concat({invocation.nvcc}, invocation.flags);
  const Strings compiler = concat(nvcc, flags_for(request.product, scratch.path()));
  std::vector<CompilerInputs> compiled(invocation.sources.size());
  std::optional<Strings> linked;
  os::on_all_cores(compiled.size() + 1, [&](std::size_t i) {
    if (i == compiled.size()) {
      linked = request.product == Product::cubin
                   ? Strings{}
                   : find_linker_inputs(
                         {concat(nvcc, invocation.libraries), request.folder, scratch.path()});
      return;
    }
    // nvcc preprocesses C and C++ in a step of their own only when it is asked for dependencies.
    const std::string& source = invocation.sources[i];
    const Strings step = request.product == Product::cubin
                             ? Strings{source}
                             : Strings{source.ends_with(".cu") ? "-c" : "-M", source};
    compiled[i] = find_compiler_inputs({concat(compiler, step), request.folder, scratch.path()});
  });

  Ingredients found{.own = {request.sources.begin(), request.sources.end()}};
  std::string digests;
  for (const CompilerInputs& inputs : compiled) {
    digests += inputs.steps_digest + inputs.text_digest;
    for (const std::string& file : own_files(inputs.files)) {
      add_once(found.own, file);
    }
  }
  found.source_digest = digest_of_sources(found.own);
  if (linked) found.digest = digest(digests + found.source_digest + digest_of_files(*linked));
  return found;
}

struct Build {
  std::string bytes;
  std::string warnings;
};

Build build(const Invocation& invocation, const CompileRequest& request) {
  const os::TemporaryFolder scratch;
  const os::Path product = scratch.path() / "product";
  const Strings flags = concat(invocation.flags, flags_for(request.product, scratch.path()));
  const auto run_nvcc = [&](const std::string& input, const Strings& more) {
    const os::HeldCore core;
    return os::run({concat(concat({invocation.nvcc, input}, flags), more),
                    {"TMPDIR=" + scratch.path().string()},
                    request.folder});
  };
  Build built;
  const auto take_outcome = [&](const os::Completed& nvcc, const os::Path& source) {
    if (!nvcc.exit.ok())
      throw UsageError(explain_failure(source, trimmed(nvcc.out + nvcc.err), invocation.nvcc));
    built.warnings += nvcc.err;
  };

  // A single source is compiled by the call that links it.
  Strings inputs = invocation.sources;
  if (inputs.size() > 1) {
    std::vector<std::optional<os::Completed>> outcomes(inputs.size());
    std::atomic<bool> failed = false;
    os::on_all_cores(inputs.size(), [&](std::size_t i) {
      if (failed) return;
      inputs[i] = scratch.path() / fmt::format("{}.o", i);
      if (!outcomes[i].emplace(run_nvcc(invocation.sources[i], {"-c", "-o", inputs[i]})).exit.ok())
        failed = true;
    });
    // In the order of the sources, whichever finished first.
    for (std::size_t i = 0; i < outcomes.size(); ++i) {
      if (outcomes[i]) take_outcome(*outcomes[i], request.sources[i]);
    }
  }
  const Strings others = concat({inputs.begin() + 1, inputs.end()}, invocation.libraries);
  take_outcome(run_nvcc(inputs[0], concat(others, {"-o", product})), request.sources[0]);
  built.bytes = os::read_file(product);
  return built;
}

/// Even a file that was then put back may have been read in between.
bool any_saved_since(fs::file_time_type start, const Strings& files) {
  return std::ranges::any_of(files, [&](const std::string& file) {
    std::error_code gone;
    const auto saved = fs::last_write_time(file, gone);
    return saved > start && saved <= fs::file_time_type::clock::now();
  });
}

/// The folder for all builds of these sources with these flags.
os::Path entry_for(const Invocation& invocation, const CompileRequest& request) {
  const Strings places{invocation.nvcc, request.folder, os::installation()};
  const Strings flags = concat(invocation.flags, invocation.libraries);
  return cache_folder() / digest(join(concat(concat(places, invocation.sources), flags), "\n"));
}

/// Each build has a folder that is named for its ingredients, and is never replaced: a run may be
/// using it.
os::Path file_for(const Invocation& invocation, const CompileRequest& request,
                  const Ingredients& ingredients) {
  const std::string_view extension =
      words(".so", ".out", ".cubin").at(static_cast<std::size_t>(request.product));
  return entry_for(invocation, request) / ingredients.digest /
         request.sources[0].filename().replace_extension(extension);
}

/// The build must be in the cache.
Compiled take_from_cache(const Invocation& invocation, const CompileRequest& request,
                         const Ingredients& ingredients) {
  const os::Path file = file_for(invocation, request, ingredients), folder = file.parent_path();
  if (request.product == Product::program)
    fs::permissions(file, fs::perms::owner_exec, fs::perm_options::add);
  fs::last_write_time(folder, fs::file_time_type::clock::now());
  Strings sources = ingredients.own;
  for (const std::string& library : invocation.libraries) {
    const os::Path path = request.folder / library;
    if (is_regular_file(path)) sources.push_back(path.lexically_normal());
  }
  return {file,
          join(concat(invocation.flags, invocation.libraries), " "),
          digest(folder.lexically_relative(cache_folder()).string()),
          ingredients.source_digest,
          sources,
          exists(folder / "warnings") ? os::read_file(folder / "warnings") : ""};
}

}  // namespace

std::optional<Compiled> find_compiled(const CompileRequest& request) {
  const Invocation invocation = prepare(request);
  const Ingredients ingredients = find_ingredients(invocation, request);
  if (!exists(file_for(invocation, request, ingredients))) return std::nullopt;
  return take_from_cache(invocation, request, ingredients);
}

Compiled compile(const CompileRequest& request) {
  const Invocation invocation = prepare(request);
  const auto started = fs::file_time_type::clock::now();
  Ingredients ingredients = find_ingredients(invocation, request);
  const os::Path entry = entry_for(invocation, request);
  fs::create_directories(entry);
  const os::Descriptor lock = os::lock_file(entry / "lock");
  if (exists(file_for(invocation, request, ingredients)))
    return take_from_cache(invocation, request, ingredients);

  fmt::print(stderr, "Compiling {}\n", printable(request.sources[0].filename().string()));
  remove_old_builds(entry);
  const Build built = build(invocation, request);
  if (request.product == Product::plugin) fmt::print(stderr, "{}", printable(built.warnings));

  // A build that is not known to be of these ingredients is named so that it is never found again.
  const bool edited = any_saved_since(started, ingredients.own) ||
                      find_ingredients(invocation, request).digest != ingredients.digest;
  if (edited) ingredients.source_digest = digest(built.bytes);
  if (edited || ingredients.digest.empty()) ingredients.digest = digest(built.bytes);
  const os::Path file = file_for(invocation, request, ingredients);
  if (!exists(file)) {
    if (!built.warnings.empty()) os::write_file(file.parent_path() / "warnings", built.warnings);
    os::write_file(file, built.bytes);
  }
  return take_from_cache(invocation, request, ingredients);
}

}  // namespace culab
