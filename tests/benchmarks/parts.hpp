// What the parts of culab-benchmark share, and those that have files of their own.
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

void tune();
void edit_kernel();

}  // namespace culab::test
