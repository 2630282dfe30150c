// The parts of culab-benchmark, and what they share.
#pragma once

#include <algorithm>
#include <stdexcept>

#include "support/sandbox.hpp"

namespace culab::test {

inline Ran must(const Ran& ran, int code = 0) {
  if (ran.code != code) throw std::runtime_error(ran.text);
  return ran;
}

inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// runner.cpp
void limits();
void overhead();
void scale();
void interrupt();
void merge();
void patterns();
void edit();

// checks.cpp
void programs();
void probes();
void explain();

// tuning.cpp
void tune();
void edit_kernel();

// timing.cpp
void spin();
void cold();
void reference();
void repeatability();

}  // namespace culab::test
