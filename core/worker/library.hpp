// Loading a plugin, and reading what it declares.
#pragma once

#include <culab/abi.h>

#include <algorithm>
#include <cstring>
#include <string>

#include "model/subject.hpp"

namespace culab {

struct Library {
  culab_plugin entry;
  SubjectInfo info;
};

/// Loads it for good: unloading CUDA code is not safe. Throws UsageError with the cause.
Library load_library(const std::string& path);

/// Throws UsageError unless the condition holds, rather than misread a plugin from a later SDK.
void require_known(bool condition);

/// A struct from a plugin, as this build knows it. Fields that the plugin does not know are zero,
/// and those that this build does not know must be.
template <class Struct>
Struct widen(const Struct* given) {
  Struct known{};
  const std::size_t shared = std::min<std::size_t>(given->size, sizeof known);
  std::memcpy(&known, given, shared);
  const std::string_view rest(reinterpret_cast<const char*>(given) + shared, given->size - shared);
  require_known(rest.find_first_not_of('\0') == std::string_view::npos);
  return known;
}

inline std::string text_of(const char* text) {
  return text != nullptr ? text : "";
}

}  // namespace culab
