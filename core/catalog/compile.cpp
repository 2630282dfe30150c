#include "catalog/compile.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "catalog/toolkit.hpp"
#include "model/error.hpp"
#include "os/process.hpp"
#include "os/system.hpp"

namespace culab {
namespace {

namespace fs = std::filesystem;

os::Path cache_folder() {
  const std::string cache = os::environment("XDG_CACHE_HOME"), home = os::environment("HOME");
  if (cache.empty() && home.empty())
    throw UsageError("there is nowhere to keep compiled plugins; set HOME or XDG_CACHE_HOME");
  return fs::absolute(cache.empty() ? os::Path(home) / ".cache" : os::Path(cache)) / "culab";
}

Strings choose_flags(const PluginRequest& request, const Strings& architectures) {
  const auto given = [&](std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(request.flags, [&](const std::string& flag) {
      return std::ranges::any_of(starts,
                                 [&](std::string_view start) { return flag.starts_with(start); });
    });
  };
  Strings flags{"--extended-lambda", "--expt-relaxed-constexpr"};
  if (!given({"-std", "--std"})) flags.emplace_back("-std=c++20");
  if (!given({"-O", "--optimize"})) flags.emplace_back("-O3");
  if (!given({"-G", "--device-debug"})) flags.emplace_back("-lineinfo");
  if (!given({"-arch", "--gpu-architecture", "-gencode", "--generate-code"})) {
    if (architectures.size() <= 1)
      flags.push_back("-arch=" + (architectures.empty() ? "sm_75" : architectures[0]));
    for (const std::string& name : architectures.size() > 1 ? architectures : Strings{}) {
      flags.push_back(fmt::format("-gencode=arch=compute_{},code={}", name.substr(3), name));
    }
  }
  flags.insert(flags.end(), request.flags.begin(), request.flags.end());
  for (const std::string& library : request.libraries) {
    const bool as_is = contains(library, "/") || library.starts_with('-') ||
                       library.ends_with(".a") || library.ends_with(".so");
    flags.push_back(as_is ? library : "-l" + library);
  }
  return flags;
}

/// nvcc runs its steps through a shell, and quotes paths but not every flag.
void refuse_for_shell(const std::string& text, std::string_view special) {
  const std::size_t at = text.find_first_of(special);
  if (at == std::string::npos) return;
  throw UsageError(
      fmt::format("nvcc would hand '{}' to a shell; write it without '{}'", text, text[at]));
}

/// Of all that is known before compiling. What the source includes is known only afterwards.
std::string cache_key(const Strings& command, const os::Path& folder) {
  Strings parts = command;
  parts.push_back(folder);
  for (const os::Path& program : {os::Path(command[0]), os::find_program("gcc").value_or("")}) {
    parts.push_back(program.empty() ? "" : os::run({{program, "--version"}}).out);
  }
  for (const char* name : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "CPATH",
                           "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"}) {
    parts.push_back(os::environment(name));
  }
  return digest(join(parts, "\n"));
}

/// The files named in a Makefile rule. nvcc escapes spaces; the linker gives a line to each.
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

/// Gives the files that went into the library.
Strings build(Strings command, const os::Path& source, const os::Path& folder,
              const os::Path& library) {
  // nvcc passes its arguments through a shell and splits some at commas, so it gets tame paths.
  const os::TemporaryFolder scratch;
  const os::Path built = scratch.path() / "plugin.so", includes = scratch.path() / "includes",
                 links = scratch.path() / "links";
  fs::create_directory_symlink(os::installation(), scratch.path() / "culab");
  command.insert(
      command.end(),
      {"-shared", "-Xcompiler=-fPIC", "-I", scratch.path() / "culab/include",
       "-Xlinker=--version-script=" +
           (scratch.path() / "culab/lib/cmake/culab/exports.map").string(),
       "-Xlinker=--dependency-file=" + links.string(), "-MD", "-MF", includes, "-o", built});
  const os::Completed nvcc = os::run({command, {"TMPDIR=" + scratch.path().string()}, folder});
  if (!nvcc.exit.ok())
    throw UsageError(fmt::format("{} does not compile:\n{}", source.filename().string(),
                                 trimmed(nvcc.out + nvcc.err)));
  fmt::print(stderr, "{}", printable(nvcc.err));
  os::write_file(library, os::read_file(built));

  Strings files{source};
  for (const os::Path& rule : {includes, links}) {
    for (const std::string& file : read_dependencies(rule)) {
      std::error_code gone;
      const std::string real = fs::canonical(folder / file, gone);
      if (!gone && !has(files, real)) files.push_back(real);
    }
  }
  return files;
}

}  // namespace

Compiled compile_plugin(const os::Path& source, const PluginRequest& request,
                        const os::Path& folder, const Strings& architectures) {
  const auto nvcc = find_cuda_tool("nvcc");
  if (!nvcc)
    throw UsageError(
        "compiling a .cu file needs nvcc; install the CUDA Toolkit, and put its bin on PATH or set "
        "CUDA_HOME");
  const os::Path relative = fs::relative(source, folder);
  refuse_for_shell(relative, "\"$`\\\n");
  const Strings flags = choose_flags(request, architectures);
  for (const std::string& flag : flags) refuse_for_shell(flag, "\"$`\\\n;&|<>");
  Strings command{*nvcc, "." / relative};
  command.insert(command.end(), flags.begin(), flags.end());

  const std::string key = cache_key(command, folder.string() + "\n" + os::installation().string());
  const os::Path entry = cache_folder() / key,
                 library = entry / source.filename().replace_extension(".so"),
                 manifest = entry / "inputs";
  fs::create_directories(entry);
  const os::Descriptor lock = os::lock_file(entry / "lock");

  // The manifest holds a digest of the files, then their names.
  Strings known =
      exists(manifest) && exists(library) ? split(os::read_file(manifest), '\n') : Strings{};
  if (known.empty() || known[0] != digest_of_files({known.begin() + 1, known.end()}, folder)) {
    fmt::print(stderr, "Compiling {}\n", printable(source.filename().string()));
    fs::remove(manifest);
    const auto started = fs::file_time_type::clock::now();
    known = build(command, source, folder, library);
    // A file saved while nvcc ran may or may not be in the library, so that build is not kept.
    const bool settled = std::ranges::none_of(known, [&](const std::string& file) {
      const auto saved = fs::last_write_time(file);
      return saved > started && saved <= fs::file_time_type::clock::now();
    });
    known.insert(known.begin(), digest_of_files(known, folder));
    if (settled) os::write_file(manifest, join(known, "\n"));
  }
  return {library, join(flags, " "), digest(key + known[0])};
}

}  // namespace culab
