// The libraries of the CUDA Toolkit that a program's headers call for.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/process.hpp"
#include "build/toolkit.hpp"

namespace culab {
namespace {

struct ToolkitLibrary {
  const char* title;
  const char* name;     // For the linker. The names of its headers start with this too.
  const char* header;   // The one that declares what must be linked.
  const char* package;  // On conda-forge. NVIDIA's package for apt adds the version to this.
};

constexpr std::array<ToolkitLibrary, 7> toolkit_libraries{{
    {"cuBLAS", "cublas", "cublas_v2.h", "libcublas-dev"},
    {"cuBLAS", "cublasLt", "cublasLt.h", "libcublas-dev"},
    {"cuFFT", "cufft", "cufft.h", "libcufft-dev"},
    {"cuRAND", "curand", "curand.h", "libcurand-dev"},
    {"cuSOLVER", "cusolver", "cusolverDn.h", "libcusolver-dev"},
    {"cuSPARSE", "cusparse", "cusparse.h", "libcusparse-dev"},
    {"NVRTC", "nvrtc", "nvrtc.h", "cuda-nvrtc-dev"},
}};

bool includes_header(const Strings& lines, const char* header) {
  const std::string in_brackets = fmt::format("<{}>", header),
                    in_quotes = fmt::format("\"{}\"", header);
  return std::ranges::any_of(lines, [&](const std::string& line) {
    return trimmed(line).starts_with('#') &&
           (contains(line, in_brackets) || contains(line, in_quotes));
  });
}

bool is_reported_missing(const ToolkitLibrary& library, const std::string& printed) {
  return std::ranges::any_of(split(printed, '\n'), [&](const std::string& line) {
    return contains(line, fmt::format("cannot find -l{}", library.name)) ||
           (contains(line, fmt::format("error: {}", library.name)) &&
            contains(line, ".h: No such file"));
  });
}

/// "12.9", from "Cuda compilation tools, release 12.9, V12.9.86".
std::string release_of(const os::Path& nvcc) {
  constexpr std::string_view word = "release ";
  const std::string text = os::run({{nvcc, "--version"}}).out;
  const std::size_t start = text.find(word);
  if (start == std::string::npos) return "";
  return text.substr(start + word.size(), text.find(',', start) - start - word.size());
}

std::string how_to_install(const char* package, const os::Path& nvcc) {
  const os::Path toolkit = nvcc.parent_path().parent_path();
  std::string release = release_of(nvcc);
  // Without the version, conda would move the whole toolkit to the newest.
  if (exists(toolkit / "conda-meta"))
    return fmt::format(
        "Add it with micromamba, mamba or conda: micromamba install --prefix {} "
        "--override-channels --channel conda-forge cuda-version={} {}",
        shell_word(toolkit.string()), release, package);
  std::ranges::replace(release, '.', '-');
  return fmt::format("Install NVIDIA's package {}-{}.", package, release);
}

}  // namespace

Strings find_libraries(const std::vector<os::Path>& sources) {
  Strings lines;
  for (const os::Path& source : sources) lines = concat(lines, split(os::read_file(source), '\n'));
  Strings libraries;
  for (const ToolkitLibrary& library : toolkit_libraries) {
    if (includes_header(lines, library.header)) libraries.emplace_back(library.name);
  }
  if (includes_header(lines, "omp.h")) libraries.emplace_back("-Xcompiler=-fopenmp");
  return libraries;
}

std::string explain_missing_library(const std::string& printed, const os::Path& nvcc) {
  for (const ToolkitLibrary& library : toolkit_libraries) {
    if (is_reported_missing(library, printed))
      return fmt::format("It uses {}, which this CUDA Toolkit lacks. {}\n", library.title,
                         how_to_install(library.package, nvcc));
  }
  return "";
}

}  // namespace culab
