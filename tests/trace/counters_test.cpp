#include "support/test.hpp"
#include "trace/counter_reader.hpp"
#include "trace/cupti.hpp"

using namespace culab;
using namespace culab::test;

TEST_CASE("every chip from Turing to Blackwell has the counters that are read") {
  if (!open_cupti() || known_chips().empty())
    skip_for_want_of("CUPTI 12.6, and from 13.2 a driver");
  int chips = 0;
  for (const std::string& chip : known_chips()) {
    if (chip.starts_with("GV")) continue;
    INFO(chip);
    CHECK_NOTHROW(CounterPlan(chip, hardware_counters()));
    CHECK_NOTHROW(CounterPlan(chip, patched_counters()));
    ++chips;
  }
  CHECK(chips >= 15);
  const auto reads = [](const char* chip, const char* part) {
    return std::ranges::any_of(CounterPlan(chip, hardware_counters()).names,
                               [&](const char* name) { return contains(name, part); });
  };
  CHECK(reads("GH100", "dram__"));
  CHECK_FALSE(reads("GA10B", "dram__"));  // Orin shares the host's memory.
  CHECK(reads("AD102", "tensor_cycles_active_v2"));
  const CounterName misspelt{"sm__cycles_elapsd.sum", &Counters::cycles};
  CHECK_THROWS_AS(CounterPlan("GH100", {&misspelt, 1}), Refused);
}

TEST_CASE("a machine that keeps its counters is told how to allow them") {
  CHECK_CONTAINS(explain_refusal(CUPTI_ERROR_INSUFFICIENT_PRIVILEGES),
                 "NVreg_RestrictProfilingToAdminUsers=0");
}
