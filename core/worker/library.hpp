// Loading a plugin, and reading what it declares.
#pragma once

#include <culab/abi.h>

#include <algorithm>
#include <cstring>
#include <string>

#include "model/plugin.hpp"

namespace culab {

struct Library {
  culab_plugin entry;
  PluginInfo info;
};

/// Loads it for good: unloading CUDA code is not safe. Throws UsageError with the cause.
Library load_library(const std::string& path);

/// A struct from a plugin, as this build knows it. Fields that the plugin does not know are zero.
template <class Struct>
Struct widen(const Struct* given) {
  Struct known{};
  std::memcpy(&known, given, std::min<std::size_t>(given->size, sizeof known));
  return known;
}

inline std::string text_of(const char* text) {
  return text != nullptr ? text : "";
}

}  // namespace culab
