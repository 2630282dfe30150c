// The config that a command line stands for when it names a subject, such as a program.
#pragma once

#include "base/text.hpp"

namespace culab::config {

/// `key` is that of the subject's kind, and `words` are its arguments.
std::string implied_config(const std::string& key, const std::string& subject,
                           const Strings& words);

}  // namespace culab::config
