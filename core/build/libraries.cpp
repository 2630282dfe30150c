#include "build/libraries.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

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
  const os::Path toolkit = nvcc.parent_path().parent_path();
  for (const ToolkitLibrary& library : toolkit_libraries) {
    if (!is_reported_missing(library, printed)) continue;
    const std::string remedy =
        exists(toolkit / "conda-meta")
            ? fmt::format(
                  "Add it with micromamba, mamba or conda: micromamba install --prefix {} "
                  "--override-channels --channel conda-forge {}",
                  shell_word(toolkit.string()), library.package)
            : fmt::format(
                  "Install NVIDIA's package {0}-X-Y, where X.Y is the version that "
                  "'nvcc --version' prints.",
                  library.package);
    return fmt::format("It uses {}, which this CUDA Toolkit lacks. {}\n", library.title, remedy);
  }
  return "";
}

}  // namespace culab
