// CUPTI, for the worker and for the library that is injected into programs.
#pragma once

#include <cupti_activity.h>

#include <array>
#include <stdexcept>
#include <string>

#include "trace/record.hpp"

namespace culab {

/// Opens it for good. That is left until run time, so that culab starts without it.
bool open_cupti();
constexpr const char* cupti_not_found =
    "CUPTI was not found; set CULAB_CUPTI to the path of its library";

/// Null if this version lacks it.
void* find_in_cupti(const char* function);

#define CUPTI(function) reinterpret_cast<decltype(&(function))>(culab::find_in_cupti(#function))

constexpr std::size_t usual_buffer_bytes = std::size_t{64} << 10;

/// Has records of kernels, copies and memsets sent to `deliver`, which must free each buffer.
CUptiResult record_gpu_work(
    CUpti_BuffersCallbackCompleteFunc deliver,
    std::size_t (*buffer_bytes)() = [] { return usual_buffer_bytes; });

/// Kernels, memsets, copies, and copies from one GPU to another.
inline constexpr std::array kinds_of_gpu_work{
    CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_MEMCPY,
    CUPTI_ACTIVITY_KIND_MEMCPY2};

std::string explain_refusal(CUptiResult status);

/// Its text is a clause that says why, and what to do if anything can be done.
struct Refused : std::runtime_error {
  using std::runtime_error::runtime_error;
};

constexpr const char* cupti_too_old = "this CUPTI is too old; build culab with CUDA 12.6 or later";

/// Throws Refused.
void require(CUptiResult status);

/// Calls a function that takes one struct, and gives that as it was left. Throws Refused.
template <class Parameters>
Parameters ask(const char* name, Parameters parameters) {
  const auto function = reinterpret_cast<CUptiResult (*)(Parameters*)>(find_in_cupti(name));
  if (function == nullptr) throw Refused(cupti_too_old);
  require(function(&parameters));
  return parameters;
}

/// Of one of the `kinds_of_gpu_work`.
Record convert(const CUpti_Activity& activity);

}  // namespace culab
