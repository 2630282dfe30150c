// A measured value, with how far off it may be.
#pragma once

namespace culab {

/// An estimate with its 95% interval.
struct Interval {
  double estimate = 0;
  double low = 0;
  double high = 0;
};

}  // namespace culab
