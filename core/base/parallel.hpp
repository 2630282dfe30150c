#pragma once

#include <cstddef>
#include <functional>

namespace culab::os {

/// At least two.
std::size_t core_count();

/// Calls `work` with each index below `count`. If any call throws, so does this, once all have
/// ended.
void on_all_cores(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace culab::os
