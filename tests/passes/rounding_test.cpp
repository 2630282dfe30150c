// Which errors in a probe may be rounding.

#include "passes/probes/rounding.hpp"

#include "support/test.hpp"

using namespace culab;

namespace {

/// Of a sum of a thousand floats that should be 100, and that a nudge moves so far.
bool is_excused(const Miss& miss, double movement, double usual_error = 0, double outputs = 1) {
  const Accuracy output{"out", outputs, usual_error, 100, 0x1p-23, 0x1p-126};
  Glimpse glimpse{.buffers = {{"x", 1000, true, true, true}}, .outputs = {output}};
  glimpse.outputs[0].miss = miss;
  return may_be_rounding(glimpse, glimpse.outputs[0], {output}, [&](const Nudge& nudge) {
    return miss.expected + (nudge.way == 3 ? movement : movement / 100);
  });
}

Miss off_by(double error) {
  return {.error = error, .expected = 100, .allowed = 1e-4};
}

}  // namespace

TEST_CASE("an error is rounding if the sum or the problem itself accounts for it") {
  CHECK(is_excused(off_by(0.01), 1e-6));
  CHECK_FALSE(is_excused(off_by(0.5), 1e-6));
  CHECK(is_excused(off_by(0.5), 0.1));
  CHECK_FALSE(is_excused(off_by(NAN), 1e9));
}

TEST_CASE("a variant's usual error excuses it only if that is known well or nothing else is") {
  CHECK_FALSE(is_excused(off_by(0.5), 1e-6, 0.2));
  CHECK(is_excused(off_by(0.5), 1e-6, 0.2, 1000));
  CHECK(is_excused(off_by(0.5), 0, 0.2));
}

TEST_CASE("no variant is blamed for a value that its reference may not have written") {
  Miss miss = off_by(50);
  miss.doubtful = true;
  CHECK(is_excused(miss, 0));
}
