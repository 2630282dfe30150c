#include "build/race_tool.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "base/digest.hpp"
#include "base/parallel.hpp"
#include "base/process.hpp"
#include "base/system.hpp"
#include "build/nvcc.hpp"
#include "build/toolkit.hpp"

namespace culab {
namespace {

constexpr int oldest_patchable = 70;  // Before Volta, instructions have another length.

/// The one on PATH is as a rule a script or a link that leads to this folder.
std::optional<os::Path> find_sanitizer_api() {
  const auto sanitizer = find_sanitizer();
  if (!sanitizer) return std::nullopt;
  const os::Path beside = canonical(*sanitizer).parent_path();
  for (const os::Path& folder : {beside, beside.parent_path() / "compute-sanitizer"}) {
    if (exists(folder / "include/sanitizer.h")) return folder;
  }
  return std::nullopt;
}

/// The folders `races` and `sass` are in it.
os::Path detector_sources() {
  return os::installation() / "share/culab/detector";
}

std::string digest_of_detector(const os::Path& nvcc, const os::Path& api) {
  Strings parts{api, os::file_stamp(nvcc), os::file_stamp(api / "libsanitizer-public.so")};
  for (const auto& file : std::filesystem::recursive_directory_iterator(
           detector_sources(), std::filesystem::directory_options::follow_directory_symlink)) {
    if (file.is_regular_file()) parts.push_back(digest_file(file));
  }
  std::ranges::sort(parts);
  return digest(join(parts, "\n"));
}

/// Gives the compiler's words if it fails.
std::string compile_detector(const os::Path& nvcc, const os::Path& api, const RaceTool& tool) {
  const os::TemporaryFolder scratch;
  const os::Path sources = detector_sources();
  // As one file, it takes half as long.
  os::write_file(
      scratch.path() / "all.cpp",
      "#include \"sass/cubin.cpp\"\n#include \"sass/listing.cpp\"\n#include \"races/code.cpp\"\n"
      "#include \"races/log.cpp\"\n#include \"races/tool/tool.cpp\"\n");
  for (const char* folder : {"races", "sass"})
    create_directory_symlink(sources / folder, scratch.path() / folder);
  create_directory_symlink(api, scratch.path() / "api");
  const Strings common{nvcc, "-std=c++20", "-I.", "-Iapi/include", "-Wno-deprecated-gpu-targets"};
  std::array commands{concat(common, {"all.cpp", "-o", "library", "-O1", "-shared", "-cudart=none",
                                      "-Lapi", "-lsanitizer-public",
                                      "-Xcompiler=-fPIC,-fvisibility=hidden,-static-libstdc++",
                                      "-Xlinker=--exclude-libs=ALL,-rpath=" + api.string()}),
                      concat(common, {"races/tool/patch.cu", "-o", "patch", "--fatbin",
                                      "--compile-as-tools-patch", "--threads=0"})};
  for (const int architecture : known_architectures(nvcc)) {
    if (architecture >= oldest_patchable)
      commands[1].push_back(fmt::format("-gencode=arch=compute_{0},code=sm_{0}", architecture));
  }
  std::array<os::Completed, commands.size()> outcomes;
  os::on_all_cores(commands.size(), [&](std::size_t index) {
    outcomes[index] =
        os::run({commands[index], {"TMPDIR=" + scratch.path().string()}, scratch.path()});
  });
  for (const os::Completed& outcome : outcomes) {
    if (!outcome.exit.ok()) return trimmed(outcome.out + outcome.err);
  }
  os::write_file(tool.patch, os::read_file(scratch.path() / "patch"));
  os::write_file(tool.library, os::read_file(scratch.path() / "library"));
  return "";
}

RaceTool make_race_tool() {
  constexpr std::size_t most_quoted_bytes = 300;
  const auto nvcc = find_cuda_tool("nvcc"), nvdisasm = find_cuda_tool("nvdisasm"),
             api = find_sanitizer_api();
  if (!nvcc || !nvdisasm || !api)
    return {.problem = fmt::format("{} not found. The full CUDA Toolkit has all that is needed.",
                                   !nvcc  ? "nvcc was"
                                   : !api ? "the headers of compute-sanitizer were"
                                          : "nvdisasm was")};
  const os::Path entry = cache_folder() / "races", folder = entry / digest_of_detector(*nvcc, *api);
  RaceTool tool{folder / "libculab-races.so", folder / "patch.fatbin", *nvdisasm};
  create_directories(folder);
  const os::Descriptor lock = os::lock_file(entry / "lock");
  last_write_time(folder, std::filesystem::file_time_type::clock::now());
  if (exists(tool.library)) return tool;

  fmt::print(stderr, "Compiling culab's race detector, once for this toolkit\n");
  remove_old_builds(entry);
  if (const std::string printed = compile_detector(*nvcc, *api, tool); !printed.empty())
    tool.problem = fmt::format("the detector did not compile: \"{}\".",
                               printable(shortened(printed, most_quoted_bytes)));
  return tool;
}

}  // namespace

RaceTool find_race_tool() {
  static std::mutex mutex;
  static std::map<os::Path, RaceTool> known;
  const std::lock_guard lock(mutex);
  const os::Path sanitizer = find_sanitizer().value_or("");
  if (!known.contains(sanitizer)) known[sanitizer] = make_race_tool();
  return known[sanitizer];
}

}  // namespace culab
