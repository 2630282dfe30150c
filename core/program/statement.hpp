#pragma once

#include <optional>

#include "base/text.hpp"

namespace culab {

/// Whether the call that a line of source makes, or ends, stands alone as a statement. That a
/// result was read cannot be seen at run time. Nothing if no such call is written there.
std::optional<bool> drops_result(const Strings& source, int line, const std::string& function);

}  // namespace culab
