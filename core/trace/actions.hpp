// What each function of CUDA does, as far as tracing cares.
#pragma once

#include <string_view>

#include "trace/events.hpp"

namespace culab {

/// "cudaMemcpy", from CUPTI's "cudaMemcpy_ptds_v7000".
std::string_view plain_function_name(std::string_view name);

/// The static runtime's private functions are named anew for each release.
constexpr bool is_private_to_runtime(std::string_view function) {
  return function.starts_with("libcudart_static_") || function.starts_with("__cudart");
}

/// From the plain name of a function of the runtime or the driver.
event::Action action_of(std::string_view function);

bool gives_work(event::Action action);
bool allocates(event::Action action);

/// True of all that may, so that no program is blamed for a wait that it did make.
bool waits_for_gpu(event::Action action);
bool waits_for_gpu(const event::Call& call);

/// Of the copies and frees, those that by their name return without a wait.
bool never_waits(std::string_view function);

}  // namespace culab
