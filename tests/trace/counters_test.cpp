#include "support/test.hpp"
#include "trace/counter_reader.hpp"
#include "trace/cupti.hpp"

using namespace culab;
using namespace culab::test;

TEST_CASE("every chip from Turing to Blackwell has the counters that are read") {
  if (!open_cupti() || known_chips().empty()) skip_for_want_of("CUPTI 12.6");
  int chips = 0;
  for (const std::string& chip : known_chips()) {
    // A name that ends in a letter is a system on a chip, which has no memory of its own.
    if (chip.starts_with("GV") || !all_digits(chip.substr(2))) continue;
    INFO(chip);
    CHECK_NOTHROW(CounterPlan(chip, hardware_counters()));
    CHECK_NOTHROW(CounterPlan(chip, patched_counters()));
    ++chips;
  }
  CHECK(chips >= 15);
  const CounterName misspelt{"sm__cycles_elapsd.sum", &Counters::cycles};
  CHECK_THROWS_AS(CounterPlan("GH100", {&misspelt, 1}), Refused);
}

TEST_CASE("a machine that keeps its counters is told how to allow them") {
  CHECK_CONTAINS(explain_refusal(CUPTI_ERROR_INSUFFICIENT_PRIVILEGES),
                 "NVreg_RestrictProfilingToAdminUsers=0");
}
