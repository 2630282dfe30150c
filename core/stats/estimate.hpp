// From samples to an estimate with a 95% interval. docs/measurement.md gives the reasons.
#pragma once

#include <span>

#include "model/result.hpp"

namespace culab {

struct Estimate {
  Interval interval;
  std::size_t outliers = 0;
};

double mean(std::span<const double> values);

/// The mean without far outliers. `samples` are in the order taken, and `tick` is the timer's step.
Estimate estimate(std::span<const double> samples, double tick);

/// The mean of estimates from separate processes, with an interval that covers their spread.
Interval combine(std::span<const Interval> processes);

/// Of two independent, positive estimates.
Interval ratio(const Interval& numerator, const Interval& denominator);

/// Half the interval's width, as a share of the estimate.
double relative_error(const Interval& interval);

}  // namespace culab
