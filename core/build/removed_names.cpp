// What CUDA 13 removed and older programs still use, with what takes its place.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "build/toolkit.hpp"

namespace culab {
namespace {

struct Replacement {
  const char* removed;
  const char* instead;
};

constexpr std::array<Replacement, 6> removed_functions{{
    {"cudaThreadSynchronize", "cudaDeviceSynchronize"},
    {"cudaThreadExit", "cudaDeviceReset"},
    {"cudaThreadGetLimit", "cudaDeviceGetLimit"},
    {"cudaThreadSetLimit", "cudaDeviceSetLimit"},
    {"cudaThreadGetCacheConfig", "cudaDeviceGetCacheConfig"},
    {"cudaThreadSetCacheConfig", "cudaDeviceSetCacheConfig"},
}};

constexpr std::array<Replacement, 8> removed_fields{{
    {"clockRate", "Use cudaDeviceGetAttribute with cudaDevAttrClockRate"},
    {"memoryClockRate", "Use cudaDeviceGetAttribute with cudaDevAttrMemoryClockRate"},
    {"computeMode", "Use cudaDeviceGetAttribute with cudaDevAttrComputeMode"},
    {"kernelExecTimeoutEnabled", "Use cudaDeviceGetAttribute with cudaDevAttrKernelExecTimeout"},
    {"singleToDoublePrecisionPerfRatio",
     "Use cudaDeviceGetAttribute with cudaDevAttrSingleToDoublePrecisionPerfRatio"},
    {"deviceOverlap", "Test whether its asyncEngineCount is above 0"},
    {"maxTexture1DLinear", "Use cudaDeviceGetTexture1DLinearMaxWidth"},
    {"cooperativeMultiDeviceLaunch",
     "Launches on several devices at once are gone too, so remove the code that needs them"},
}};

/// The compilers quote names in different ways, which also depend on the locale.
std::string without_quotes(std::string text) {
  for (const std::string_view quote : {"\"", "'", "`", "‘", "’"}) {
    for (std::size_t at = 0; (at = text.find(quote, at)) != std::string::npos;)
      text.erase(at, quote.size());
  }
  return text;
}

}  // namespace

std::string explain_removed_names(const std::string& printed) {
  const std::string text = without_quotes(printed);
  const auto says = [&](const Strings& phrases) {
    return std::ranges::any_of(phrases,
                               [&](const std::string& phrase) { return contains(text, phrase); });
  };
  std::string told;
  for (const auto& [removed, instead] : removed_functions) {
    const std::string name = removed;
    if (says({name + " is undefined", name + " was not declared", "declaration of function " + name,
              "undefined reference to " + name}))
      told += fmt::format(
          "CUDA 13 removed {0}. Call {1} in its place or, to leave the source as it is, compile "
          "with -D{0}={1}\n",
          removed, instead);
  }
  for (const auto& [removed, instead] : removed_fields) {
    const std::string name = removed;
    if (says({"cudaDeviceProp has no member " + name, "cudaDeviceProp has no member named " + name,
              "cudaDeviceProp} has no member named " + name}))
      told += fmt::format("CUDA 13 removed {} from cudaDeviceProp. {}.\n", removed, instead);
  }
  return told;
}

}  // namespace culab
