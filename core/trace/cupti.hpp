// CUPTI, for the worker and for the library that is injected into programs.
#pragma once

#include <cupti_activity.h>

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

/// Has records of kernels, copies and memsets sent to `deliver`, which must free each buffer.
CUptiResult record_gpu_work(CUpti_BuffersCallbackCompleteFunc deliver);

std::string explain_refusal(CUptiResult status);

/// Of one of those three kinds.
Record convert(const CUpti_Activity& activity);

}  // namespace culab
