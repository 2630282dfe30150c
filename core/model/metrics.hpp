// The metrics that culab computes itself. Plugins may have taken any other name, so a new one must
// start with "culab.".
#pragma once

#include <span>

#include "model/counters.hpp"
#include "model/subject.hpp"

namespace culab {

/// The names that code refers to.
namespace metric {
constexpr const char* time = "time";
constexpr const char* speedup = "speedup";
constexpr const char* bandwidth = "bandwidth";
constexpr const char* flops = "flops";
constexpr const char* sanitizer_findings = "sanitizer_findings";
constexpr const char* largest_error = "culab.largest_error";
constexpr const char* host_time = "culab.host_time";
constexpr const char* gain = "culab.gain";
constexpr const char* kernel_speedup = "culab.kernel_speedup";
constexpr const char* kernel_time = "culab.kernel_time";
constexpr const char* copy_time = "culab.copy_time";
constexpr const char* launches = "culab.launches";
}  // namespace metric

enum class Better : std::uint8_t { neither, lower, higher };

/// What an experiment must do to have a metric.
enum class Needs : std::uint8_t { nothing, tuning, program, python, counters };

struct BuiltInMetric {
  const char* name;
  const char* heading;
  const char* help;
  Unit unit;
  Better better;
  Needs needs;
  double (*from_counters)(const Counters&) = nullptr;  // Analysis derives those that have none.
};

std::span<const BuiltInMetric> built_in_metrics();

/// Null for any other name.
const BuiltInMetric* find_built_in(std::string_view name);

/// Those of culab's that it can have, then its own.
std::vector<MetricInfo> all_metrics(const SubjectInfo& plugin);

Unit unit_of_metric(const SubjectInfo& plugin, std::string_view name);

}  // namespace culab
