// Verdicts and true times on a real card.

#include <fmt/format.h>

#include "build/toolkit.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

using Verdicts = std::vector<std::pair<std::string, FindingKind>>;

Run run_on_gpu(const std::string& plugin, const std::string& keys,
               const std::string& timer = "auto",
               const Strings& environment = {"CULAB_SANITIZER=/none"}) {
  need_gpu();
  Sandbox box;
  box.environment.insert(box.environment.end(), environment.begin(), environment.end());
  box.run(
      experiment(plugin, fmt::format("measure: {{max_time: 30ms, timer: {}}}, {}", timer, keys)),
      contains(keys, "thorough") ? Strings{} : Strings{"--quick"});
  return box.results();
}

void check_honest(const Result& result) {
  INFO(result.variant << ": " << result.message << "\n" << findings_of(result));
  CHECK(is_honest(result));
}

void check_caught(const Verdicts& verdicts, const Strings& environment) {
  Strings variants{"good", "lends"};
  for (const auto& verdict : verdicts) variants.push_back(verdict.first);
  const Run run =
      run_on_gpu("deceive", fmt::format("variants: [{}, also_good]", join(variants, ", ")), "auto",
                 environment);
  for (const auto& [variant, kind] : verdicts) {
    const Result& result = row(run, variant);
    INFO(findings_of(result));
    CHECK((result.status == Status::wrong && !result.seconds && has_finding(result, kind)));
  }
  for (const char* variant : {"good", "lends", "also_good"}) check_honest(row(run, variant));
}

}  // namespace

TEST_CASE("GPU: a variant that is right only at first gets no time") {
  using enum FindingKind;
  const Verdicts verdicts{
      {"stale_counter", not_repeatable},   {"stale_sum", not_repeatable},
      {"skips", not_repeatable},           {"cached_in_scratch", not_repeatable},
      {"graph_misses", not_repeatable},    {"stream_race", not_repeatable},
      {"unset_shared", wrong_output},      {"unset_max", not_repeatable},
      {"unset_atomic_max", not_repeatable}};
  check_caught(verdicts, {});
  check_caught(verdicts, {"CULAB_CUPTI=/none"});
  check_caught({{"cached_copy", not_repeatable}, {"hidden_counter", not_repeatable}}, {});
}

TEST_CASE("GPU: damage in any run is blamed on its maker alone") {
  for (const auto& verdict : Verdicts{{"changes_input", FindingKind::changed_input},
                                      {"changes_pinned", FindingKind::changed_input},
                                      {"changes_input_once", FindingKind::changed_input},
                                      {"overruns_once", FindingKind::out_of_bounds}})
    check_caught({verdict}, {"CULAB_SANITIZER=/none"});
}

TEST_CASE("GPU: a thorough run catches what needs a fresh process or the sanitizer") {
  need_gpu();
  if (!find_sanitizer()) skip_for_want_of("compute-sanitizer");
  const Run run = run_on_gpu(
      "deceive",
      "thorough: true, variants: [lends, leans, reads_past_end, writes_far, shared_race]", "auto",
      {});
  check_honest(row(run, "lends"));
  for (const auto& [variant, kind] : Verdicts{{"leans", FindingKind::not_repeatable},
                                              {"reads_past_end", FindingKind::out_of_bounds},
                                              {"writes_far", FindingKind::out_of_bounds},
                                              {"shared_race", FindingKind::race}}) {
    INFO(findings_of(row(run, variant)));
    CHECK((is_failure(row(run, variant).status) && has_finding(row(run, variant), kind)));
  }
  const Finding finding = row(run, "reads_past_end").findings.at(0);
  CHECK(finding.file == "deceive.cu");
  CHECK(finding.source == "lent[0] = *address;");
}

TEST_CASE("GPU: no honest variant is rejected or doubted") {
  for (Result& result : run_on_gpu("honest", "timeout: 20s").results) {
    // Starting a thread is work of the host's, and can take that long.
    if (result.variant == "threaded")
      std::erase_if(result.findings,
                    [](const Finding& one) { return one.kind == FindingKind::host_work; });
    check_honest(result);
  }
  const std::string few_launches =
      "variants: [cooperative, managed, joined, own_stream, self_resetting, lazy_table]";
  for (const Result& result : run_on_gpu("honest", few_launches).results) {
    check_honest(result);
    CHECK(timing_of(result).timer == Timer::kernel);
  }
}

TEST_CASE("GPU: work that escapes gets its true time or none under every timer") {
  for (const std::string timer : {"auto", "kernel", "events", "wall"}) {
    INFO(timer);
    const Run run =
        run_on_gpu("awkward", "variants: [escapes, forks], params: {duration: 20us}", timer);
    for (const Result& result : run.results) {
      CHECK(seconds_of(result) >= 20e-6);
      CHECK(has_finding(result, FindingKind::escaped_work));
    }
    CHECK_FALSE(run_on_gpu("deceive", "variants: detached", timer).results.at(0).seconds);
  }
  const Run untraced = run_on_gpu("awkward", "variants: [escapes, forks], params: {duration: 20us}",
                                  "auto", {"CULAB_CUPTI=/none"});
  for (const Result& result : untraced.results) CHECK(seconds_of(result) >= 20e-6);
}

TEST_CASE("GPU: host work counts in the time and a neighbour's changed timer is said") {
  const Run run = run_on_gpu(
      "awkward",
      "variants: [good, works_first, works_last, calls_back], params: {duration: 500us}");
  for (const char* variant : {"works_first", "works_last", "calls_back"}) {
    INFO(findings_of(row(run, variant)));
    CHECK(seconds_of(row(run, variant)) >= 495e-6);
    CHECK(has_finding(row(run, variant), FindingKind::host_work));
  }
  check_honest(row(run, "good"));
  CHECK_FALSE(timing_of(row(run, "good")).neighbour.empty());
}

TEST_CASE("GPU: each variant keeps its own stream attributes and persisting L2") {
  need_gpu();
  const Run run =
      run_on_gpu("reads", "variants: [persisting, plain], params: {size: [4MiB, 8MiB]}");
  if (contains(run.results.at(0).message, "cudaErrorUnsupportedLimit"))
    skip_for_want_of("persisting L2");
  for (const Result& result : run.results) check_honest(result);
}

TEST_CASE("GPU: expected values can come from the GPU") {
  const Run run = run_on_gpu(
      "references", "variants: [gpu, also_cpu, slips], params: {reference: [function, gpu, cpu]}");
  for (const Result& result : run.results) {
    INFO(findings_of(result));
    CHECK(result.reference == (result.variant == "gpu" && result.case_index == 1));
    CHECK(result.verified == (result.variant != "slips" && !result.reference));
    CHECK(result.seconds.has_value() == (result.variant != "slips"));
  }
  check_honest(
      run_on_gpu("references", "variants: also_cpu, params: {reference: function}").results.at(0));
}

TEST_CASE("GPU: a case that fails for what earlier ones leaked is tried again") {
  const Run run = run_on_gpu("leaky", "params: {number: [1, 2, 3]}");
  for (const Result& result : run.results) CHECK(result.status == Status::ok);
  CHECK(has_finding(run.results.at(2), FindingKind::leak));
}
