// Python functions as variants. They are a plugin's, but may compile on first use.
#pragma once

#include "config/subject_kind.hpp"
#include "model/plugin.hpp"

namespace culab {

/// With `each_variant`, no process runs two of them.
enum class Isolation : std::uint8_t { none, each_variant };

/// The worker's arguments for the keys that every such experiment takes.
Strings read_python_settings(const config::SubjectNode& node);

void use_python_subject(Plugin plugin, Isolation isolation, const config::SubjectNode& node,
                        Step& step);

}  // namespace culab
