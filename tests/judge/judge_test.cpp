#include "judge/judge.hpp"

#include <cmath>

#include "analyse/answer.hpp"
#include "analyse/totals.hpp"
#include "support/samples.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

Run two_sizes(const std::string& more = "timeout: 1s") {
  return run_of(experiment("demo", "params: {n: [10, 100]}, variants: [a, b], " + more));
}

Fulfilment verdict_of(
    const std::string& expectation, const std::function<void(Run&)>& change = [](Run&) {}) {
  Run run = two_sizes("expect: [" + expectation + "]");
  change(run);
  judge(run);
  return run.expectations.at(0).verdict;
}

/// Variant a at n = 100 takes 100 µs, on a card of 1 TB/s with 50 MB of L2.
Result judged(const Work& work, const std::function<void(Timing&)>& change = [](Timing&) {}) {
  Run run = two_sizes();
  Timing timing = timing_of(run.results[2]);
  timing.cache = Cache::cold;
  change(timing);
  run.results[2].work = work;
  run.results[2].timing = timing;
  judge(run);
  return run.results[2];
}

}  // namespace

TEST_CASE("speed-ups are within a case and only between right results") {
  Run run = two_sizes();
  fail(run.results[2], Symptom::wrong_value);
  judge(run);
  CHECK(run.results[1].metrics.at("speedup") == 2);
  CHECK_FALSE(run.results[2].metrics.contains("speedup"));
  CHECK_FALSE(run.results[3].metrics.contains("speedup"));
  CHECK(totals_of(run).failed());
}

TEST_CASE("the answer is computed from the data") {
  Run run = two_sizes();
  judge(run);
  const auto plain = [](std::string_view text) { return std::string(text); };
  const auto said = [&] { return answer(run, view_of(run, run.experiments[0]), {plain, plain}); };
  CHECK(said() ==
        "b is fastest in every case. With n = 100, b takes 50.0 µs, 2.00× faster than a.");
  set_time(run.results[0], 5.1e-6, 0.1);
  CHECK(said().starts_with(
      "b has the shortest time in every case (1 of those is too close to call). "));
  set_time(run.results[0], 1e-9);
  CHECK(said().starts_with("a is fastest up to n = 10, and b from n = 100. With n = 100, b takes"));
  std::swap(run.results[0].params, run.results[2].params);
  std::swap(run.results[1].params, run.results[3].params);
  CHECK(said().starts_with("a is fastest in 1 of 2 cases and b in 1. With n = 10, b takes"));
  for (Result& result : run.results) result.label = result.case_index == 0 ? "small" : "large";
  CHECK(said().starts_with("a is fastest for small; b for large. For large, b takes"));
  for (Result& result : run.results) result.label.clear();
}

TEST_CASE("one sentence gives the fastest variant and how the others stand to the baseline") {
  const auto said = [](const std::vector<double>& microseconds, const std::string& variants) {
    Run run = run_of(experiment("demo", "baseline: a, variants: " + variants));
    for (std::size_t i = 0; i < run.results.size(); ++i)
      set_time(run.results[i], microseconds.at(i) * 1e-6);
    judge(run);
    const auto plain = [](std::string_view text) { return std::string(text); };
    return answer(run, view_of(run, run.experiments[0]), {plain, plain});
  };
  CHECK(said({100, 54'000}, "[a, b]") == "a is fastest, at 100 µs; b is 540× slower.");
  CHECK(said({100.1, 100}, "[a, b]") == "b is fastest, at 100 µs, as fast as a.");
  CHECK(said({400, 100, 800}, "[a, b, cpu]") ==
        "b is fastest, at 100 µs: against a, b is 4.00× faster and cpu 2.00× slower.");
}

TEST_CASE("the answer claims no win in a case that had no contest") {
  Run run = run_of(experiment("demo", "params: {n: [1, 2, 3]}, variants: [a, b]"));
  fail(run.results[1], Symptom::process_died);
  judge(run);
  const auto plain = [](std::string_view text) { return std::string(text); };
  CHECK_CONTAINS(answer(run, view_of(run, run.experiments[0]), {plain, plain}),
                 "b is fastest in every case that could be compared.");
}

TEST_CASE("expectations hold or fail or go unchecked") {
  CHECK(verdict_of("{variant: b, metric: speedup, at_least: 2}") == Fulfilment::held);
  CHECK(verdict_of("{metric: time, at_most: 20us}") == Fulfilment::failed);
  CHECK(verdict_of("{where: {n: 10}, metric: time, at_most: 20us}") == Fulfilment::held);
  CHECK(verdict_of("{status: crashed}") == Fulfilment::failed);
  CHECK(verdict_of("{status: ok}", [](Run& run) { fail(run.results[0], Symptom::cannot_run); }) ==
        Fulfilment::not_checked);
  CHECK(verdict_of("{status: ok}", [](Run& run) { run.results.pop_back(); }) ==
        Fulfilment::not_checked);
  CHECK(verdict_of("{metric: time, at_most: 1s}", [](Run& run) {
          fail(run.results[0], Symptom::wrong_value);
        }) == Fulfilment::failed);
  CHECK(verdict_of("{status: ok}", [](Run& run) { run.results.back() = run.results[0]; }) ==
        Fulfilment::not_checked);
  CHECK(verdict_of("{status: ok}", [](Run& run) { run.options = {"--profile"}; }) ==
        Fulfilment::not_checked);
  CHECK(verdict_of("{metric: leaked, at_most: 1}") == Fulfilment::failed);
  CHECK(verdict_of("{metric: leaked, at_most: 1}",
                   [](Run& run) { run.results[0].metrics["leaked"] = NAN; }) == Fulfilment::failed);
}

TEST_CASE("a failure that was expected is no failure of the run") {
  Run run = two_sizes("expect: [{variant: a, where: {n: 10}, status: crashed}]");
  fail(run.results[0], Symptom::process_died);
  judge(run);
  CHECK_FALSE(totals_of(run).failed());
  fail(run.results[1], Symptom::process_died);
  judge(run);
  CHECK(totals_of(run).failed());
}

TEST_CASE("each time is given its limit") {
  CHECK(judged({}, [](Timing& timing) { timing.launch_floor = 90e-6; }).limit == "launch cost");
  CHECK(judged({.bytes = 90e6, .footprint = 90e6}).limit == "memory bandwidth (90% of its peak)");
  CHECK(judged({.bytes = 300e6, .footprint = 1e6}).limit == "L2 cache: the data fit");
  CHECK(judged({.bytes = 1e6, .footprint = 1e6}).limit == "unknown (1% of the memory's peak)");
}

TEST_CASE("host work is a finding only if it is a real share of the time") {
  const auto flagged = [](double seconds) {
    Run run = run_of(experiment("demo", "variants: a"));
    run.results[0].timing = Timing{.timer = Timer::events,
                                   .census = Census{.gpu_seconds = 20e-6, .host_seconds = 150e-6}};
    set_time(run.results[0], seconds);
    judge(run);
    return has_finding(run.results[0], FindingKind::host_work);
  };
  CHECK(flagged(170e-6));
  CHECK_FALSE(flagged(50e-6));
  CHECK_FALSE(flagged(64e-3));
}

TEST_CASE("a large L2 is named and does not give the headline") {
  CHECK(judged({.bytes = 57e6, .footprint = 57e6}).limit == "unknown (57% of the memory's peak)");
  CHECK(judged({.bytes = 114e6, .footprint = 114e6}).limit ==
        "L2 cache: part of the data stay there");

  Run run = run_of(experiment("demo", "params: {n: [35, 1000]}, variants: a"));
  for (const auto& [index, bytes] : {std::pair{0, 40e6}, {1, 900e6}}) {
    Timing timing = timing_of(run.results[index]);
    timing.cache = Cache::cold;
    run.results[index].timing = timing;
    run.results[index].work = {.bytes = bytes, .footprint = bytes};
  }
  judge(run);
  CHECK(run.results[0].limit == "L2 cache: the data fit");
  const auto plain = [](std::string_view text) { return std::string(text); };
  CHECK(answer(run, view_of(run, run.experiments[0]), {plain, plain}) ==
        "With n = 1,000, a reaches 900 GB/s (90.0% of the memory's peak).");
}

TEST_CASE("copies are set against the link and staging is named") {
  const auto copying = [](bool pageable) {
    return judged({.bytes = 2e6, .footprint = 2e6}, [=](Timing& timing) {
      timing.census = Census{.copies = 1, .bus_copies = 1, .bus_bytes = 2e6, .pageable = pageable};
    });
  };
  CHECK(copying(false).limit == "copying between host and GPU (80% of the PCIe link)");
  CHECK(copying(true).limit == "staging pageable memory on the host (80% of the PCIe link)");
  CHECK(has_finding(copying(true), FindingKind::pageable_copy));
}

TEST_CASE("doubtful times are flagged") {
  CHECK(judged({.bytes = 300e6, .footprint = 1e6}).findings.empty());
  CHECK_CONTAINS(findings_of(judged({.bytes = 300e6, .footprint = 300e6})),
                 "above what the hardware allows");
  CHECK_CONTAINS(findings_of(judged({.bytes = 3e9, .footprint = 1e6})),
                 "above what the hardware allows");
  CHECK(judged({}, [](Timing& timing) { timing.converged = false; }).findings.empty());
  CHECK_CONTAINS(findings_of(judged({}, [](Timing& timing) { timing.sm_clock = 0.55e9; })),
                 "clock fell");
  CHECK(judged({}, [](Timing& timing) { timing.sm_clock = 0.8e9; }).findings.empty());
  CHECK_CONTAINS(findings_of(judged({}, [](Timing& timing) { timing.throttled = 2; })),
                 "power or heat");
}

TEST_CASE("a rate that the card cannot reach is flagged even if the data fit in L2") {
  const auto impossible = [](const Work& work, Cache cache = Cache::warm) {
    Run run = two_sizes();
    run.machine.cards[0].architecture = "sm_90";
    Timing timing = timing_of(run.results[2]);
    timing.cache = cache;
    run.results[2].timing = timing;
    run.results[2].work = work;
    set_time(run.results[2], 10e-6);
    judge(run);
    return has_finding(run.results[2], FindingKind::impossible_rate);
  };
  // In 10 µs this card moves 10 MB from memory, 48 MB from L2 and 128 MB from L1.
  const auto moving = [](double bytes, double footprint, double inputs) {
    return Work{.bytes = bytes, .footprint = footprint, .inputs = inputs, .narrowest = 4};
  };
  CHECK(impossible(moving(20e6, 20e6, 20e6), Cache::cold));
  CHECK_FALSE(impossible(moving(20e6, 20e6, 20e6)));
  CHECK_FALSE(impossible(moving(20e6, 20e6, 0), Cache::cold));
  CHECK(impossible(moving(80e6, 8e6, 4e6)));
  CHECK(impossible(moving(80e6, 1e6, 0)));
  CHECK_FALSE(impossible(moving(80e6, 1e6, 1e6)));
  // And it does 4.1e9 dense operations on 16-bit numbers.
  CHECK_FALSE(impossible({.flops = 4e9, .narrowest = 4}));
  CHECK(impossible({.flops = 8e9, .narrowest = 4}));
  CHECK_FALSE(impossible({.flops = 8e9, .narrowest = 1}));
}

TEST_CASE("a variant whose work escapes does not lead the rates of a sweep") {
  Run run = two_sizes();
  for (Result& result : run.results) {
    result.work.bytes = 1000;
    Timing timing = timing_of(result);
    timing.escaped = result.variant == "b";
    result.timing = timing;
  }
  judge(run);
  const auto plain = [](std::string_view text) { return std::string(text); };
  const std::string said = answer(run, view_of(run, run.experiments[0]), {plain, plain});
  CHECK_CONTAINS(said, "a reaches ");
  CHECK_CONTAINS(said, "The shorter time of b does not count");
}

TEST_CASE("an answer says when the host's time for a call outweighs the winner's") {
  const auto said = [](double call_seconds) {
    Run run = two_sizes();
    for (Result& result : run.results) result.timing.value().call_seconds = call_seconds;
    judge(run);
    const auto plain = [](std::string_view text) { return std::string(text); };
    return answer(run, view_of(run, run.experiments[0]), {plain, plain});
  };
  CHECK_CONTAINS(said(20e-6), "With n = 10, b also takes 20.0 µs on the host for each call");
  CHECK_FALSE(contains(said(1e-6), "on the host"));
}

TEST_CASE("a row with a doubt never wins without it") {
  const auto plain = [](std::string_view text) { return std::string(text); };
  for (const std::size_t winner : {1, 3}) {
    for (const auto& [change, doubt] :
         std::vector<std::pair<std::function<void(Result&, Timing&)>, std::string>>{
             {[](Result&, Timing& timing) { timing.escaped = true; }, "another stream"},
             {[](Result&, Timing& timing) { timing.census = Census{.host_seconds = 1e-3}; },
              "on the host"},
             {[](Result&, Timing& timing) { timing.throttled = 1; }, "power or heat"},
             {[](Result& result, Timing&) { result.work.bytes = 1e12; }, "above what the hardware"},
             {[](Result& result, Timing&) { result.output_checked = false; },
              "of b was not verified"}}) {
      Run run = two_sizes();
      Timing timing = timing_of(run.results[winner]);
      change(run.results[winner], timing);
      run.results[winner].timing = timing;
      judge(run);
      CHECK_CONTAINS(answer(run, view_of(run, run.experiments[0]), {plain, plain}), doubt);
    }
  }
}

TEST_CASE("what a sanitizer found counts though another pass did not complete") {
  const auto verdict = [](const std::string& bound, std::size_t complaints) {
    Run run = run_of(experiment(
        "demo",
        "variants: a, sanitize: [memcheck, racecheck], expect: {metric: sanitizer_findings, " +
            bound + "}"));
    run.results[0].diagnoses = {{SanitizerTool::memcheck, std::vector<Complaint>(complaints)}};
    run.results[0].not_checked = {{"racecheck", "Races", "Too slow."}};
    judge(run);
    return run.expectations.at(0).verdict;
  };
  CHECK(verdict("equals: 0", 1) == Fulfilment::failed);
  CHECK(verdict("equals: 0", 0) == Fulfilment::failed);
  CHECK(verdict("at_most: 3", 1) == Fulfilment::failed);
  CHECK(verdict("at_least: 1", 1) == Fulfilment::held);
  CHECK(verdict("at_least: 2", 1) == Fulfilment::failed);
}

TEST_CASE("a plugin that was timed as a debug build has one warning however often it is judged") {
  Run run = two_sizes();
  run.experiments[0].subject.build.debug = true;
  judge(run);
  judge(run);
  REQUIRE(run.results[0].findings.size() == 1);
  CHECK(run.results[0].findings[0].kind == FindingKind::debug_build);
  CHECK(run.results[0].findings[0].severity == Severity::warning);
}
