#include "trace/counter_reader.hpp"

#include <cmath>

#include "trace/cupti.hpp"
#include "trace/driver.hpp"

#if __has_include(<cupti_range_profiler.h>)
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

/// Calls a function whose parameters are in a struct that starts with its size, and gives that.
#define ASK(function, Type, ...) \
  culab::ask<Type>(#function, Type{.structSize = Type##_STRUCT_SIZE, __VA_ARGS__})

/// The same, for a struct that has grown. An older library refuses the size in a newer header.
#define ASK_UP_TO(field, function, Type, ...) \
  culab::ask<Type>(#function,                 \
                   Type{.structSize = CUPTI_PROFILER_STRUCT_SIZE(Type, field), __VA_ARGS__})

namespace culab {
namespace {

/// From 13.2 on, CUPTI calls itself without end if the driver does not start.
bool is_safe_to_call() {
  const bool needs_driver = find_in_cupti("cuptiProfilerHostGetSinglePassSets") != nullptr;
  return !needs_driver || (DRIVER(cuInit) != nullptr && DRIVER(cuInit)(0) == CUDA_SUCCESS);
}

bool has_counter(CUpti_Profiler_Host_Object* host, const char* name) {
  try {
    ASK_UP_TO(metricType, cuptiProfilerHostGetMetricProperties,
              CUpti_Profiler_Host_GetMetricProperties_Params, .pHostObject = host,
              .pMetricName = name);
    return true;
  } catch (const Refused&) {
    return false;
  }
}

}  // namespace

CounterPlan::CounterPlan(const std::string& chip, CounterNames wanted) {
  if (!is_safe_to_call()) throw Refused("this CUPTI needs NVIDIA's driver");
  host = ASK_UP_TO(pHostObject, cuptiProfilerHostInitialize, CUpti_Profiler_Host_Initialize_Params,
                   .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER, .pChipName = chip.c_str())
             .pHostObject;
  for (const CounterName& counter : wanted) {
    if (counter.optional && !has_counter(host, counter.name)) continue;
    counters.push_back(counter);
    const bool replaced = counter.newer != nullptr && has_counter(host, counter.newer);
    names.push_back(replaced ? counter.newer : counter.name);
  }
  ASK(cuptiProfilerHostConfigAddMetrics, CUpti_Profiler_Host_ConfigAddMetrics_Params,
      .pHostObject = host, .ppMetricNames = names.data(), .numMetrics = names.size());
  image.resize(ASK(cuptiProfilerHostGetConfigImageSize,
                   CUpti_Profiler_Host_GetConfigImageSize_Params, .pHostObject = host)
                   .configImageSize);
  ASK(cuptiProfilerHostGetConfigImage, CUpti_Profiler_Host_GetConfigImage_Params,
      .pHostObject = host, .configImageSize = image.size(), .pConfigImage = image.data());
}

std::vector<std::string> known_chips() {
  if (!is_safe_to_call()) return {};
  const auto chips =
      ASK(cuptiProfilerHostGetSupportedChips, CUpti_Profiler_Host_GetSupportedChips_Params, );
  return {chips.ppChipNames, chips.ppChipNames + chips.numChips};
}

CounterReader::CounterReader(CounterNames counters, Replay replay) : replay_(replay) {
  CUcontext context = nullptr;
  CUdevice device = 0;
  DRIVER(cuCtxGetCurrent)(&context);
  DRIVER(cuCtxGetDevice)(&device);
  ASK(cuptiProfilerInitialize, CUpti_Profiler_Initialize_Params, );
  const char* chip = ASK(cuptiDeviceGetChipName, CUpti_Device_GetChipName_Params,
                         .deviceIndex = static_cast<std::size_t>(device))
                         .pChipName;
  plan_.emplace(chip, counters);
  profiler_ = ASK(cuptiRangeProfilerEnable, CUpti_RangeProfiler_Enable_Params, .ctx = context)
                  .pRangeProfilerObject;
}

CounterReader::~CounterReader() {
  CUpti_RangeProfiler_Disable_Params disable{CUpti_RangeProfiler_Disable_Params_STRUCT_SIZE,
                                             nullptr, profiler_};
  CUPTI(cuptiRangeProfilerDisable)(&disable);
}

void CounterReader::prepare() {
  CounterPlan& plan = *plan_;
  data_.assign(
      ASK(cuptiRangeProfilerGetCounterDataSize, CUpti_RangeProfiler_GetCounterDataSize_Params,
          .pRangeProfilerObject = profiler_, .pMetricNames = plan.names.data(),
          .numMetrics = plan.names.size(), .maxNumOfRanges = 1, .maxNumRangeTreeNodes = 1)
          .counterDataSize,
      0);
  ASK(cuptiRangeProfilerCounterDataImageInitialize,
      CUpti_RangeProfiler_CounterDataImage_Initialize_Params, .pRangeProfilerObject = profiler_,
      .counterDataSize = data_.size(), .pCounterData = data_.data());
  // A range of the user's own would add tens of microseconds to the kernel's time.
  ASK(cuptiRangeProfilerSetConfig, CUpti_RangeProfiler_SetConfig_Params,
      .pRangeProfilerObject = profiler_, .configSize = plan.image.size(),
      .pConfig = plan.image.data(), .counterDataImageSize = data_.size(),
      .pCounterDataImage = data_.data(), .range = CUPTI_AutoRange,
      .replayMode = replay_ == by_cupti ? CUPTI_KernelReplay : CUPTI_UserReplay,
      .maxRangesPerPass = 1, .numNestingLevels = 1, .minNestingLevel = 1, .targetNestingLevel = 1);
}

void CounterReader::start() {
  ASK(cuptiRangeProfilerStart, CUpti_RangeProfiler_Start_Params, .pRangeProfilerObject = profiler_);
}

bool CounterReader::stop(Counters& counters) {
  const auto stopped = ASK(cuptiRangeProfilerStop, CUpti_RangeProfiler_Stop_Params,
                           .pRangeProfilerObject = profiler_);
  if (replay_ == by_caller && stopped.isAllPassSubmitted == 0) return false;
  ASK(cuptiRangeProfilerDecodeData, CUpti_RangeProfiler_DecodeData_Params,
      .pRangeProfilerObject = profiler_);
  std::vector<double> values(plan_->names.size());
  ASK(cuptiProfilerHostEvaluateToGpuValues, CUpti_Profiler_Host_EvaluateToGpuValues_Params,
      .pHostObject = plan_->host, .pCounterDataImage = data_.data(),
      .counterDataImageSize = data_.size(), .ppMetricNames = plan_->names.data(),
      .numMetrics = values.size(), .pMetricValues = values.data());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const CounterName& counter = plan_->counters[i];
    if (!std::isfinite(values[i])) continue;
    // A count and the clocks that it is divided by can come from different runs.
    const bool share = std::string_view(counter.name).find("pct_of_peak") != std::string_view::npos;
    counters.*counter.field += counter.factor * (share ? std::min(values[i], 100.0) : values[i]);
  }
  return true;
}

}  // namespace culab

#else  // Nothing can be made, so the other members are never reached.

namespace culab {

CounterPlan::CounterPlan(const std::string& /*chip*/, CounterNames /*wanted*/) {
  throw Refused(cupti_too_old);
}
std::vector<std::string> known_chips() {
  return {};
}
CounterReader::CounterReader(CounterNames /*counters*/, Replay replay) : replay_(replay) {
  throw Refused(cupti_too_old);
}
CounterReader::~CounterReader() = default;
void CounterReader::prepare() {}
void CounterReader::start() {}
bool CounterReader::stop(Counters& /*counters*/) {
  return true;
}

}  // namespace culab

#endif
