#include "trace/line_sampler.hpp"

#include <cupti_pcsampling.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "trace/cupti.hpp"
#include "trace/driver.hpp"

#define ASK(function, Type, ...) \
  culab::ask<Type>(#function, Type{.size = Type##Size, .ctx = context_, __VA_ARGS__})

namespace culab {
namespace {

constexpr std::size_t places_at_once = 4000;
constexpr std::size_t buffer_bytes = std::size_t{64} << 20;
constexpr double usual_clock = 1.5e9, wanted_samples = 200,
                 most_samples = 5000;  // From each multiprocessor.

}  // namespace

struct LineSampler::Buffer {
  explicit Buffer(std::size_t stall_count) : stalls(places_at_once * stall_count) {
    for (std::size_t i = 0; i < places.size(); ++i)
      places[i] = {.size = sizeof places[i], .stallReason = &stalls[i * stall_count]};
  }

  std::vector<CUpti_PCSamplingStallReason> stalls;
  std::vector<CUpti_PCSamplingPCData> places{places_at_once};
  CUpti_PCSamplingData data{
      .size = sizeof data, .collectNumPcs = places_at_once, .pPcData = places.data()};
};

LineSampler::LineSampler(double shortest, double longest) {
  DRIVER(cuCtxGetCurrent)(&context_);
  ASK(cuptiPCSamplingEnable, CUpti_PCSamplingEnableParams, );
  std::size_t count = 0;
  ASK(cuptiPCSamplingGetNumStallReasons, CUpti_PCSamplingGetNumStallReasonsParams,
      .numStallReasons = &count);
  std::vector<std::array<char, CUPTI_STALL_REASON_STRING_SIZE>> texts(count);
  std::vector<char*> names;
  for (auto& text : texts) names.push_back(text.data());
  stall_numbers_.resize(count);
  ASK(cuptiPCSamplingGetStallReasons, CUpti_PCSamplingGetStallReasonsParams,
      .numStallReasons = count, .stallReasonIndex = stall_numbers_.data(),
      .stallReasons = names.data());
  // The others are totals, or count the same samples again.
  constexpr std::string_view mark = "_stalled_";
  for (const std::string_view name : names) {
    const bool wanted = name.find(mark) != name.npos && !name.ends_with("_not_issued");
    stall_names_.emplace_back(wanted ? name.substr(name.find(mark) + mark.size()) : "");
  }

  for_cupti_ = std::make_unique<Buffer>(count);
  for_us_ = std::make_unique<Buffer>(count);
  // The period is a power of two of clocks. Below 2^7 samples are dropped, and changing it later
  // would take a third of a second.
  const double period = usual_clock * std::max(shortest / wanted_samples, longest / most_samples);
  std::vector<CUpti_PCSamplingConfigurationInfo> settings;
  const auto set = [&](CUpti_PCSamplingConfigurationAttributeType type) -> auto& {
    return settings.emplace_back(CUpti_PCSamplingConfigurationInfo{type}).attributeData;
  };
  set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_PERIOD).samplingPeriodData = {
      static_cast<std::uint32_t>(std::clamp(std::log2(period), 7.0, 20.0))};
  set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_HARDWARE_BUFFER_SIZE).hardwareBufferSizeData = {
      buffer_bytes};
  set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_STALL_REASON).stallReasonData = {
      count, stall_numbers_.data()};
  set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER).samplingDataBufferData = {
      &for_cupti_->data};
  set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_ENABLE_START_STOP_CONTROL)
      .enableStartStopControlData = {1};
  set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_COLLECTION_MODE).collectionModeData = {
      CUPTI_PC_SAMPLING_COLLECTION_MODE_CONTINUOUS};
  ASK(cuptiPCSamplingSetConfigurationAttribute, CUpti_PCSamplingConfigurationInfoParams,
      .numAttributes = settings.size(), .pPCSamplingConfigurationInfo = settings.data());
}

LineSampler::~LineSampler() {
  CUpti_PCSamplingDisableParams disable{CUpti_PCSamplingDisableParamsSize, nullptr, context_};
  CUPTI(cuptiPCSamplingDisable)(&disable);
}

void LineSampler::start() {
  ASK(cuptiPCSamplingStart, CUpti_PCSamplingStartParams, );
}

std::vector<CodeSamples> LineSampler::stop() {
  ASK(cuptiPCSamplingStop, CUpti_PCSamplingStopParams, );
  std::vector<CodeSamples> all;
  CUpti_PCSamplingData& data = for_us_->data;
  do {
    ASK(cuptiPCSamplingGetData, CUpti_PCSamplingGetDataParams, .pcSamplingData = &data);
    for (const CUpti_PCSamplingPCData& place : std::span(for_us_->places).first(data.totalNumPcs)) {
      for (const auto& stall : std::span(place.stallReason, place.stallReasonCount)) {
        const auto number = std::ranges::find(stall_numbers_, stall.pcSamplingStallReasonIndex);
        const std::string& name = stall_names_.at(number - stall_numbers_.begin());
        if (!name.empty())
          all.push_back({place.cubinCrc, place.functionName, place.pcOffset, name,
                         static_cast<double>(stall.samples)});
      }
    }
  } while (data.remainingNumPcs > 0);
  return all;
}

}  // namespace culab
