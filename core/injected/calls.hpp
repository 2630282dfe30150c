// Sends the program's calls to CUDA, and tells them from the injected library's own.
#pragma once

#include <cuda.h>
#include <cupti_callbacks.h>

namespace culab::injected {

/// Asks for the callbacks that `on_call` wants.
void watch_calls(CUpti_SubscriberHandle subscriber);
void on_call(CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData& data);

/// Has the driver say why calls fail, as it can since CUDA 12.9.
void listen_for_reasons();

/// The call under way is making a context.
void note_new_context();

bool is_inside_cuda();

/// 0 past the last.
std::size_t size_of_argument(CUfunction kernel, std::size_t index);

/// The first argument of a launch, from 1, that is or holds an address in host memory that CUDA
/// does not know. 0 if there is none, or if the driver is older than 12.4 and cannot say.
int find_host_argument(CUfunction kernel, void** arguments);

/// While one lives, this thread's calls are not taken for the program's.
class OwnCalls {
 public:
  OwnCalls() { ++depth_; }
  OwnCalls(const OwnCalls&) = delete;
  OwnCalls& operator=(const OwnCalls&) = delete;
  ~OwnCalls() { --depth_; }

  static bool active() { return depth_ > 0; }

 private:
  static inline thread_local int depth_ = 0;
};

}  // namespace culab::injected
