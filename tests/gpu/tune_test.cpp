// Tuning on a real card.

#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

Result tuned(const std::string& plugin, const std::string& keys) {
  need_gpu();
  const Sandbox box;
  const Ran ran = box.run(experiment(plugin, keys));
  INFO(ran.text);
  REQUIRE(ran.code == 0);
  Result result = box.results().results.at(0);
  CHECK(result.verified);
  return result;
}

std::string failures_of(const Result& result) {
  return describe_failures(result.tuning.value_or(Tuning{}).trials);
}

}  // namespace

TEST_CASE("GPU: faulty candidates are counted with their causes and the search goes on") {
  const Result result = tuned(
      "tunable",
      "variants: templated, timeout: 10s, tune: {over: {ITEMS: {from: 0, to: 9, step: 1}, "
      "block_size_x: [32, 2048]}, where: block_size_x == 32 || ITEMS == 1}, params: {n: 1001}");
  CHECK(failures_of(result) ==
        "2 did not compile, 1 could not launch, 2 were wrong, 1 crashed and 1 hung");
}

TEST_CASE("GPU: macros and many launches and a plain parameter are tuned") {
  CHECK(failures_of(tuned("tunable",
                          "variants: macros, tune: {over: {block_size_x: [64, 256], "
                          "staged: [false, true], loop_unroll_factor_i: [1, 4]}}"))
            .empty());
  const Result many = tuned("tunable", "variants: many, tune: {over: {ITEMS: [1, 2]}}");
  CHECK(timing_of(many).timer == Timer::events);
  const Result fill = tuned(
      "fill", "variants: many_threads, params: {elements: 1e7}, tune: {over: {block: [1, 256]}}");
  CHECK(fill.tuned == Params{{"block", std::int64_t{256}}});
}

TEST_CASE("GPU: an argument of the wrong size is refused before the launch") {
  need_gpu();
  const Sandbox box;
  CHECK(box.run(experiment("tunable", "variants: mistyped")).code == 1);
  CHECK_CONTAINS(box.results().results.at(0).message, "(8, 8) bytes, and was given (8, 4)");
}
