// The runner and worker on a real card.

#include <algorithm>

#include "build/toolkit.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

Run awkward(const std::string& keys, const Strings& environment = {}) {
  need_gpu();
  Sandbox box;
  box.environment.insert(box.environment.end(), environment.begin(), environment.end());
  box.run(experiment("awkward", keys), {"--quick"});
  return box.results();
}

std::string statuses(const Run& run) {
  Strings names;
  for (const Result& result : run.results) names.emplace_back(name_of(result.status));
  return join(names, " ");
}

void need_sanitizer() {
  need_gpu();
  if (!find_sanitizer()) skip_for_want_of("compute-sanitizer");
}

}  // namespace

TEST_CASE("GPU: wrong output is caught and gets no time") {
  const Run run = awkward("variants: [good, nan, idle, overrun, spins]", {"CULAB_SANITIZER=/none"});
  CHECK(statuses(run) == "ok wrong wrong wrong ok");
  CHECK_CONTAINS(row(run, "idle").message, "out[0] was never written");
  CHECK_CONTAINS(row(run, "overrun").message, "5 elements past the end");
  CHECK_CONTAINS(gaps_of(row(run, "overrun")), "was not found");
  CHECK_FALSE(row(run, "nan").seconds);
}

TEST_CASE("GPU: a fault or an endless kernel costs only its case with either module loading") {
  for (const std::string loading : {"LAZY", "EAGER"}) {
    const Run run = awkward(
        "variants: chosen, timeout: 2s, params: {act: [good, null_write, good, endless, good]}",
        {"CUDA_MODULE_LOADING=" + loading, "CULAB_SANITIZER=/none"});
    CHECK(statuses(run) == "ok crashed ok timeout ok");
    CHECK_CONTAINS(run.results.at(1).message, "cudaErrorIllegalAddress");
  }
}

TEST_CASE("GPU: a fault is diagnosed and spares the other variants") {
  need_sanitizer();
  const Run run = awkward("variants: [good, chosen, asserts, spins], params: {act: null_write}");
  CHECK(statuses(run) == "ok crashed crashed ok");
  const Complaint complaint = row(run, "chosen").diagnoses.at(0).complaints.at(0);
  CHECK_CONTAINS(complaint.what, "null pointer");
  CHECK(complaint.kernel == "store");
  CHECK(complaint.location.starts_with("awkward.cu:"));
  CHECK_CONTAINS(row(run, "asserts").output, "zero == 1");
}

TEST_CASE("GPU: each sanitizer pass finds its fault") {
  need_sanitizer();
  for (const auto& [variant, pass, text] :
       {words("races", "racecheck", "A race"), words("leaks", "leaks", "A leak"),
        words("reads_unwritten", "initcheck", "never written"),
        words("bad_barrier", "synccheck", "barrier")}) {
    const Run run = awkward("measure: {max_time: 1ms}, variants: " + std::string(variant) +
                            ", sanitize: " + std::string(pass));
    CHECK_CONTAINS(run.results.at(0).diagnoses.at(0).complaints.at(0).what, text);
  }
  CHECK(awkward("variants: good, sanitize: [leaks, initcheck]")
            .results.at(0)
            .metrics.at("sanitizer_findings") == 0);
}

TEST_CASE("GPU: awkward bodies are timed whole by either timer") {
  const std::string variants =
      "measure: {max_time: 100ms}, variants: [spins, synchronises, default_stream, two_streams, "
      "escapes, boasts";
  for (const auto& [more, timer] :
       {std::pair{"]", Timer::kernel}, {", many_launches, pinned_copy]", Timer::events}}) {
    const Run run = awkward(variants + more);
    for (const Result& result : run.results) CHECK(timing_of(result).timer == timer);
    for (const char* variant : {"spins", "synchronises", "default_stream", "two_streams"}) {
      CHECK(seconds_of(row(run, variant)) >= 199e-6);
      CHECK_FALSE(timing_of(row(run, variant)).escaped);
    }
    CHECK(has_finding(row(run, "escapes"), FindingKind::escaped_work));
    CHECK(has_finding(row(run, "boasts"), FindingKind::impossible_rate));
    CHECK(timing_of(row(run, "spins")).census.value_or(Census{}).kernels.at(0).registers > 0);
    if (timer == Timer::events)
      CHECK(timing_of(row(run, "many_launches")).census.value_or(Census{}).launches == 10'000);
  }
}

TEST_CASE("GPU: without CUPTI events are used and the report says so") {
  const Run run = awkward("variants: good, measure: {cache: warm, repeats: 2, max_time: 50ms}",
                          {"CULAB_CUPTI=/none"});
  CHECK(timing_of(run.results.at(0)).timer == Timer::events);
  CHECK_CONTAINS(gaps_of(row(run, "good")), "CUPTI was not found");
}

TEST_CASE("GPU: blocking launches and the wall timer do not deadlock") {
  CHECK(seconds_of(awkward("variants: spins, measure: {max_time: 50ms}", {"CUDA_LAUNCH_BLOCKING=1"})
                       .results.at(0)) >= 199e-6);
  CHECK(seconds_of(
            awkward("variants: spins, measure: {max_time: 50ms, timer: wall}").results.at(0)) >=
        199e-6);
}

TEST_CASE("GPU: a run warns when another process uses its card") {
  need_gpu();
  const Sandbox other;
  other.write("c.yaml",
              experiment("awkward", "variants: good, measure: {precision: 1e-9%, max_time: 60s}"));
  const os::Process rival(other.command({other.program, "run", "c.yaml", "--out", "out"}));
  REQUIRE(eventually([&] { return contains(other.read("out/journal.jsonl"), "{\"card\""); }));
  CHECK(awkward("variants: good, measure: {max_time: 10ms}").machine.cards.at(0).shared);
}

TEST_CASE("GPU: a plugin for another architecture is named with the flag that mends it") {
  need_gpu();
  Sandbox box;
  CHECK(box.culab({"new", "mine"}).code == 0);
  box.run(experiment("awkward", "variants: good"), {"--devices", "all"});
  const std::string ours = box.results().machine.cards.at(0).architecture,
                    other = ours == "sm_75" ? "80" : "75";
  REQUIRE(
      box.execute({find_cuda_tool("nvcc").value_or("nvcc"), "mine/mine.cu", "-std=c++20", "-shared",
                   "-Xcompiler=-fPIC", "-I", source_folder / "core/sdk",
                   "-gencode=arch=compute_" + other + ",code=sm_" + other, "-o", "mine/mine.so"})
          .code == 0);
  box.environment[0] = "CULAB_PLUGIN_PATH=mine";
  box.run(experiment("mine", "variants: gpu"));
  for (const std::string& text : {box.culab({"doctor"}).text, box.read("out/results.json")}) {
    CHECK_CONTAINS(text, "built for sm_" + other);
    CHECK_CONTAINS(text, "-arch=" + ours);
  }
}

TEST_CASE("GPU: a library call and an in-place sort fit the SDK") {
  need_gpu();
  const Sandbox box;
  const Ran ran = box.run(experiment(source_folder / "tests/fixtures/libraries.cu",
                                     "build: {libraries: cublas}, measure: {max_time: 50ms}"));
  if (contains(ran.text, "cublas_v2.h")) skip_for_want_of("cuBLAS");
  INFO(ran.text);
  REQUIRE(ran.code == 0);
  for (const Result& result : box.results().results) CHECK((result.verified && result.seconds));
}
