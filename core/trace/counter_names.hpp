// The hardware's names for what Counters holds. They hold from Turing to Blackwell.
#pragma once

#include <span>

#include "model/counters.hpp"

namespace culab {

struct CounterName {
  const char* name;
  double Counters::* field;  // To which its value is added.
  double factor = 1;
  bool optional = false;        // A GPU that shares the host's memory lacks it.
  const char* newer = nullptr;  // Which is read in its place, where the chip has that.
};

using CounterNames = std::span<const CounterName>;

/// They take five runs of a kernel.
CounterNames hardware_counters();

/// They take one more, of patched code.
CounterNames patched_counters();

}  // namespace culab
