#include "build/compile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/process.hpp"
#include "base/system.hpp"
#include "build/compile_failure.hpp"
#include "build/flags.hpp"
#include "build/nvcc.hpp"
#include "build/toolkit.hpp"

namespace culab {
namespace {

namespace fs = std::filesystem;

/// The files in a Makefile rule, but for its first line, where nvcc names the source itself. nvcc
/// escapes spaces; the linker gives a line to each.
Strings read_dependencies(const os::Path& rule) {
  Strings files;
  const Strings lines = split(os::read_file(rule), '\n');
  for (std::size_t i = 1; i < lines.size() && !lines[i].empty(); ++i) {
    std::string file =
        trimmed(lines[i].substr(0, lines[i].size() - (lines[i].ends_with('\\') ? 1 : 0)));
    for (std::size_t at = 0; (at = file.find("\\ ")) != std::string::npos;) file.erase(at, 1);
    files.push_back(file);
  }
  return files;
}

/// Large files are libraries of the toolchain, and are known by their size and date.
std::string digest_of_files(const Strings& files, const os::Path& folder) {
  std::string all;
  for (const std::string& name : files) {
    const os::Path file = folder / name;
    std::error_code gone;
    const auto size = fs::file_size(file, gone);
    all += gone ? "gone"
           : size > (1U << 20)
               ? fmt::format("{}:{}", size, fs::last_write_time(file).time_since_epoch().count())
               : digest(os::read_file(file));
  }
  return digest(all);
}

/// Not the toolkit's, the system's or the SDK's.
Strings own_files(Strings headers, const os::Path& nvcc) {
  const os::Path toolkit = fs::canonical(nvcc).parent_path().parent_path();
  const Strings foreign{toolkit / "", "/usr/include/", "/usr/lib/",
                        fs::weakly_canonical(os::installation() / "include/culab") / ""};
  const std::string first = headers[0];
  std::erase_if(headers, [&](const std::string& file) {
    const auto holds_it = [&](const std::string& folder) { return file.starts_with(folder); };
    return file != first && std::ranges::any_of(foreign, holds_it);
  });
  return headers;
}

std::string digest_of_sources(const Strings& files) {
  std::set<std::string> digests{os::environment("NVCC_PREPEND_FLAGS") +
                                os::environment("NVCC_APPEND_FLAGS")};
  for (const std::string& file : files) {
    std::string text = os::read_file(file);
    std::erase(text, '\r');
    digests.insert(digest(text));
  }
  return digest(join({digests.begin(), digests.end()}, ""));
}

struct Build {
  std::string bytes;
  Strings headers;  // The first source, then the others and all that they include.
  Strings linked;
  std::string warnings;
};

Strings real_paths(const os::Path& rule, const os::Path& folder, Strings files = {}) {
  for (const std::string& file : read_dependencies(rule)) {
    std::error_code gone;
    const std::string real = fs::canonical(folder / file, gone);
    if (!gone && !has(files, real)) files.push_back(real);
  }
  return files;
}

/// nvcc, with the flags and libraries apart. Its sources are relative to the request's folder.
struct Invocation {
  os::Path nvcc;
  Strings sources, flags, libraries;
};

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
  for (const std::string& flag : concat(invocation.flags, invocation.libraries))
    refuse_for_shell(flag, "\"$`\\\n;&|<>");
  return invocation;
}

/// nvcc passes its arguments through a shell and splits some at commas, so it gets tame paths.
Strings flags_for(Product product, const os::Path& scratch) {
  // Lines for every call, in the form of DWARF that addr2line reads rightly in all its versions.
  if (product == Product::program)
    return {"-g", "-Xcompiler=-gdwarf-4,-fno-optimize-sibling-calls,-Wformat,-Wcomment"};
  fs::create_directory_symlink(os::installation(), scratch / "culab");
  return {"-shared", "-Xcompiler=-fPIC", "-I", scratch / "culab/include",
          "-Xlinker=--version-script=" + (scratch / "culab/lib/cmake/culab/exports.map").string()};
}

Build build(const Invocation& invocation, const CompileRequest& request) {
  const os::TemporaryFolder scratch;
  const os::Path product = scratch.path() / "product", includes = scratch.path() / "includes",
                 links = scratch.path() / "links";
  const Strings flags = concat(invocation.flags, flags_for(request.product, scratch.path()));
  Build built{.headers = {request.sources.begin(), request.sources.end()}};
  const auto run_nvcc = [&](std::size_t source, const Strings& more) {
    const Strings command = concat(
        concat({invocation.nvcc, invocation.sources[source], "-MD", "-MF", includes}, flags), more);
    const os::Completed nvcc =
        os::run({command, {"TMPDIR=" + scratch.path().string()}, request.folder});
    if (!nvcc.exit.ok())
      throw UsageError(explain_failure(request.sources[source], trimmed(nvcc.out + nvcc.err)));
    built.warnings += nvcc.err;
    built.headers = real_paths(includes, request.folder, built.headers);
  };

  // One call lists the includes of one source only.
  Strings objects;
  for (std::size_t source = 1; source < request.sources.size(); ++source) {
    objects.push_back(scratch.path() / fmt::format("{}.o", source));
    run_nvcc(source, {"-c", "-o", objects.back()});
  }
  run_nvcc(0, concat(concat(objects, invocation.libraries),
                     {"-Xlinker=--dependency-file=" + links.string(), "-o", product}));
  for (const std::string& object : objects) fs::remove(object);
  built.bytes = os::read_file(product);
  built.linked = real_paths(links, request.folder);
  return built;
}

/// Whether none was saved since then. One that was may or may not be in the library.
bool settled_since(fs::file_time_type start, const Strings& files) {
  return std::ranges::none_of(files, [&](const std::string& file) {
    const auto saved = fs::last_write_time(file);
    return saved > start && saved <= fs::file_time_type::clock::now();
  });
}

}  // namespace

Compiled compile(const CompileRequest& request) {
  const Invocation invocation = prepare(request);
  const os::Path &source = request.sources[0], &folder = request.folder;
  const bool plugin = request.product == Product::plugin;
  const Strings flags = concat(invocation.flags, invocation.libraries);
  const std::string key = cache_key(concat(concat({invocation.nvcc}, invocation.sources), flags),
                                    folder.string() + "\n" + os::installation().string());
  const os::Path entry = cache_folder() / key, manifest = entry / "inputs";
  fs::create_directories(entry);
  const os::Descriptor lock = os::lock_file(entry / "lock");

  // Each build has a folder that is named for the contents of its files, and is never replaced: a
  // run may be using it. The manifest names the files of the latest.
  const os::Path name = source.filename().replace_extension(plugin ? ".so" : ".out");
  const bool listed = exists(manifest);
  std::string contents =
      listed ? digest_of_files(split(os::read_file(manifest), '\n'), folder) : "";
  if (!listed || !exists(entry / contents / name) || !exists(entry / contents / "own")) {
    fmt::print(stderr, "Compiling {}\n", printable(source.filename().string()));
    remove_old_builds(entry);
    const auto started = fs::file_time_type::clock::now();
    const Build built = build(invocation, request);
    if (plugin) fmt::print(stderr, "{}", printable(built.warnings));
    const Strings files = concat(built.headers, built.linked);
    const bool settled = settled_since(started, files);
    contents = settled ? digest_of_files(files, folder) : digest(built.bytes);
    const Strings own = own_files(built.headers, invocation.nvcc);
    os::write_file(entry / contents / "own", join(own, "\n"));
    if (!exists(entry / contents / name)) {
      os::write_file(entry / contents / "sources", settled ? digest_of_sources(own) : contents);
      if (!built.warnings.empty()) os::write_file(entry / contents / "warnings", built.warnings);
      os::write_file(entry / contents / name, built.bytes);
    }
    os::write_file(manifest, join(files, "\n"));
  }
  if (!plugin)
    fs::permissions(entry / contents / name, fs::perms::owner_exec, fs::perm_options::add);
  Strings sources = split(os::read_file(entry / contents / "own"), '\n');
  for (const std::string& library : invocation.libraries) {
    if (is_regular_file(folder / library)) sources.push_back((folder / library).lexically_normal());
  }
  const os::Path warnings = entry / contents / "warnings";
  fs::last_write_time(entry / contents, fs::file_time_type::clock::now());
  return {entry / contents / name,
          join(flags, " "),
          digest(key + contents),
          os::read_file(entry / contents / "sources"),
          sources,
          exists(warnings) ? os::read_file(warnings) : ""};
}

}  // namespace culab
