// CUDA's sticky errors: after one, every call of the process gives it again. The runtime and the
// driver have the same codes.
#pragma once

namespace culab {

// The headers of older toolkits lack these.
constexpr int error_contained = 226, error_tensor_memory_leak = 721, error_external_device = 911;

constexpr bool is_sticky(int error) {
  constexpr int illegal_address = 700, launch_timeout = 702, assertion = 710;
  constexpr int hardware_stack_error = 714, launch_failure = 719, mps_client_terminated = 810;
  return error == error_contained || error == illegal_address || error == launch_timeout ||
         error == assertion || (error >= hardware_stack_error && error <= launch_failure) ||
         error == error_tensor_memory_leak || error == mps_client_terminated ||
         error == error_external_device;
}

}  // namespace culab
