// Which rows of two runs are matched, and what counts as a change.

#include "analyse/compare.hpp"
#include "support/samples.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

Run two_sizes() {
  return run_of(experiment("demo", "params: {n: [10, 100]}, variants: [a, b]"));
}

Change change_after(double factor, double error, std::size_t index = 2) {
  const Run before = two_sizes();
  Run after = before;
  set_time(after.results[index], seconds_of(before.results[index]) * factor, error);
  return compare(before, after, 0.02).pairs.at(index).change;
}

}  // namespace

TEST_CASE("a change counts only when its whole interval is past the threshold") {
  CHECK(change_after(1.05, 0.005) == Change::slower);
  CHECK(change_after(0.95, 0.005) == Change::faster);
  CHECK(change_after(1.01, 0.005) == Change::same);
  CHECK(change_after(1.05, 0.1) == Change::unclear);
}

TEST_CASE("a change of one tick is not a regression") {
  const Run before = run_of(experiment("demo", "variants: b"));
  Run after = before;
  set_time(after.results[0], 0.53e-6);
  CHECK(compare(before, after, 0.02).pairs.at(0).change == Change::unclear);
}

TEST_CASE("comparison lists new failures and lone cases and other methods") {
  const Run before = two_sizes();
  Run after = run_of(experiment("demo", "params: {n: [100, 1000]}, variants: [a, b]"));
  fail(after.results[0], Symptom::process_died);
  after.results[1].timing = Timing{.timer = Timer::events, .samples = 20};
  after.machine.gpu = "Other";
  const Comparison comparison = compare(before, after, 0.02);
  CHECK(comparison.summary() == "1 newly fails, 1 same, 2 only in old, 2 only in new");
  CHECK(comparison.regressed());
  CHECK(comparison.doubts ==
        Strings{"The GPU differs: Card, then Other.", "The timer differs: kernel, then events."});
}

TEST_CASE("comparison does not vouch for rows that fail on both sides or never ran") {
  Run before = two_sizes();
  fail(before.results[0], Symptom::process_died);
  Run after = before;
  CHECK(compare(before, after, 0.02).summary() == "3 same, 1 still fails");
  CHECK(compare(before, after, 0.02).conclusive());
  after.partial = true;
  CHECK_FALSE(compare(before, after, 0.02).conclusive());
  CHECK(compare(before, after, 0.02).doubts == Strings{"The new run did not finish."});
}

TEST_CASE("rows match on what the config set and a changed default or work is named") {
  const auto with_default = [](std::int64_t y, const std::string& keys) {
    Run run = run_of(experiment("demo", "variants: a, " + keys));
    find_named(run.experiments[0].subject.params, "y")->value = y;
    return run;
  };
  const Run before = with_default(1, "cases: [{n: 10}, {n: 20, y: 1}, {n: 30, y: 5}]");
  Run after = with_default(5, "cases: [{n: 10, y: 5}, {n: 20, y: 1}, {n: 30, y: 1}]");
  set_time(after.results[0], 1);
  after.results[0].work.bytes = 8;
  const Comparison comparison = compare(before, after, 0.02);
  CHECK(comparison.summary() == "1 slower, 1 same, 1 only in old, 1 only in new");
  CHECK(comparison.doubts.at(0) == "The default of 'y' in demo differs: 1, then 5.");
  CHECK_CONTAINS(comparison.doubts.at(1), "0 bytes and 0 operations, then 8 bytes");
}

TEST_CASE("a merged run is compared like card with like") {
  const Run single = run_of(experiment("demo", "variants: a"));
  Run merged = single;
  merged.results.insert(merged.results.begin(), single.results[0])->gpu = "Another";
  set_time(merged.results[0], 1);
  CHECK(compare(merged, single, 0.02).summary() == "1 same, 1 only in old");
  CHECK(compare(single, merged, 0.02).summary() == "1 same, 1 only in new");
  merged.results.pop_back();
  CHECK(compare(single, merged, 0.02).summary() == "1 slower");
}

TEST_CASE("comparison vouches for no shard and no row that fails or is no longer verified") {
  const Run before = two_sizes();
  CHECK(compare(before, before, 0.02).conclusion() == Conclusion::no_regression);
  Run unverified = before, shard = before, failing = before;
  unverified.results[1].verified = false;
  shard.shard = {1, 2};
  fail(failing.results[0], Symptom::wrong_value);
  CHECK(compare(before, unverified, 0.02).conclusion() == Conclusion::incomplete);
  CHECK_CONTAINS(compare(before, unverified, 0.02).doubts.at(0),
                 "no longer verified, first demo: b");
  CHECK(compare(shard, shard, 0.02).conclusion() == Conclusion::incomplete);
  CHECK(compare(failing, failing, 0.02).conclusion() == Conclusion::incomplete);
}

TEST_CASE("comparison does not vouch for a run that fails its own expectations") {
  const Run before = two_sizes();
  Run after = before;
  after.expectations = {{"demo", Fulfilment::failed, "loss is at most 1"}};
  CHECK(compare(before, after, 0.02).doubts ==
        Strings{"The new run fails an expectation of demo: loss is at most 1."});
}
