// Verdicts on host variants, from real workers.

#include <algorithm>

#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

std::string quick(const std::string& plugin, const std::string& keys) {
  return experiment(plugin, "measure: {max_time: 20ms}, " + keys);
}

}  // namespace

TEST_CASE("a variant that goes wrong after its first run gets no time and takes the blame alone") {
  for (const auto& [variant, kind] : {std::pair{"once", FindingKind::not_repeatable},
                                      {"late_overrun", FindingKind::out_of_bounds},
                                      {"late_vandal", FindingKind::changed_input},
                                      {"detached", FindingKind::escaped_work}}) {
    const Sandbox box;
    const Ran ran =
        box.run(quick("misbehave", std::string("variants: [good, ") + variant + ", also_good]"));
    INFO(ran.text);
    const Run run = box.results();
    CHECK(row(run, variant).status == Status::wrong);
    CHECK_FALSE(row(run, variant).seconds);
    // A thread that is too slow to be seen at work leaves only an unwritten output.
    CHECK((has_finding(row(run, variant), kind) || kind == FindingKind::escaped_work));
    for (const char* other : {"good", "also_good"}) {
      CHECK(is_honest(row(run, other)));
      CHECK(row(run, other).checked_runs >= 3);
    }
  }
}

TEST_CASE("a cached answer is told from a slow start and a copy of the inputs") {
  const Sandbox box;
  box.run(quick("misbehave", "variants: [caches, starts_slowly]"));
  const Run run = box.results();
  CHECK(has_finding(row(run, "caches"), FindingKind::not_repeatable));
  CHECK_FALSE(row(run, "caches").seconds);
  CHECK(is_honest(row(run, "starts_slowly")));
}

TEST_CASE("a finding can be expected and then fails nothing") {
  const Sandbox box;
  CHECK(box.run(quick("misbehave", "variants: once, expect: {finding: not_repeatable}")).code == 0);
  CHECK(box.run(quick("misbehave", "variants: once, expect: {finding: changed_input}")).code == 1);
  CHECK(box.run(quick("misbehave", "variants: good, expect: {finding: not_repeatable}")).code == 1);
}

TEST_CASE("only a thorough run catches a variant that leans on another") {
  const Sandbox box;
  CHECK(box.run(quick("misbehave", "variants: [spoiler, leans]")).code == 0);
  CHECK(box.run(quick("misbehave", "variants: [spoiler, leans], thorough: yes")).code == 1);
  CHECK(box.run(quick("misbehave", "variants: [spoiler, leans]"), {"--thorough"}).code == 1);
  const Run run = box.results();
  CHECK_CONTAINS(row(run, "leans").message, "not alone in a fresh process");
  CHECK_FALSE(row(run, "leans").seconds);
  CHECK(row(run, "spoiler").seconds);
}

TEST_CASE("a variant can be the reference whether or not it is chosen") {
  const Sandbox box;
  box.run(quick("references", "variants: [slips, also_cpu, cpu]"));
  const Run run = box.results();
  CHECK((row(run, "cpu").reference && !row(run, "cpu").verified && row(run, "cpu").seconds));
  CHECK(row(run, "also_cpu").verified);
  CHECK_CONTAINS(row(run, "slips").message, "C[3, 17] (row 3, column 17) is 100.5");
  CHECK_CONTAINS(box.read("out/report.md"), "| reference");

  box.run(quick("references", "variants: [also_cpu, slips], params: {reference: wide}"),
          {"--thorough"});
  const Run alone = box.results();
  REQUIRE(alone.results.size() == 2);
  const Result& narrow = row(alone, "also_cpu");
  CHECK(narrow.verified);
  CHECK(narrow.notes == Strings{"Set up."});
  CHECK(narrow.checks.at(0).reference == "wide");
  CHECK(narrow.metrics.at("culab.largest_error") > 0);
  CHECK(row(alone, "slips").status == Status::wrong);
  CHECK_CONTAINS(box.read("out/report.md"), " + 1.6% of the value |");
}

TEST_CASE("a reference that fails makes no other variant wrong") {
  for (const std::string reference : {"crashes", "forgets"}) {
    for (const std::string& variants : {std::string("also_cpu"), "[also_cpu, " + reference + "]"}) {
      const Sandbox box;
      CHECK(box.run(quick("references",
                          "variants: " + variants + ", params: {reference: " + reference + "}"))
                .code == 1);
      const Run run = box.results();
      CHECK(row(run, "also_cpu").status == Status::error);
      CHECK_CONTAINS(row(run, "also_cpu").message, "Its reference '" + reference + "' failed");
    }
  }
}

TEST_CASE("a reference on the GPU checks host variants where there is one") {
  const Sandbox box;
  box.run(quick("references", "variants: also_cpu, params: {reference: [gpu, function]}"));
  for (const Result& result : box.results().results) {
    CHECK(result.seconds);
    CHECK(result.verified == has_gpu());
    CHECK((find_gap(result, "reference") == nullptr) == has_gpu());
  }
}

TEST_CASE("variants that run only on request are not among the default ones") {
  CHECK_CONTAINS(Sandbox().culab({"check", "references"}).text,
                 "with cpu, also_cpu, slips and gpu\n");
}

TEST_CASE("a plugin that takes tiny numbers for zero does not loosen the comparison") {
  const Sandbox box;
  box.write("tiny.cu", R"(
#include <culab/plugin.cuh>
#include <complex>
constexpr culab::Variant zero{"zero", "", culab::on_host}, right{"right", "", culab::on_host};
void run(culab::Case& c) {
  const auto tiny = c.output<float>("tiny", 1);
  const auto pairs = c.output<std::complex<float>>("pairs", 2);
  c.expect(tiny, 1e-40);
  c.expect(pairs, std::complex<float>(1, 2), {.abs = 0.1});
  const auto write = [&](unsigned bits) {
    __builtin_memcpy(tiny.host, &bits, sizeof bits);
    pairs.host[0] = pairs.host[1] = {1.05F, 2};
  };
  c.observe(zero([&] { write(0); }), right([&] { write(71362); }));
}
CULAB_EXPERIMENT("tiny", "", run, zero, right))");
  const Ran ran = box.run(experiment("tiny.cu", "build: {flags: [-Xcompiler=-ffast-math]}"));
  CHECK_CONTAINS(ran.text, "tiny[0] is 0, and should be 1e-40");
  CHECK(row(box.results(), "right").verified);
}

TEST_CASE("each component of a vector or a complex number is drawn by itself") {
  const Sandbox box;
  box.write("lanes.cu", R"(
#include <culab/plugin.cuh>
#include <complex>
constexpr culab::Variant right{"right", "", culab::on_host}, real{"real", "", culab::on_host};
void run(culab::Case& c) {
  const auto z = c.input<std::complex<float>>("z", 100, culab::uniform(1, 2));
  const auto v = c.input<float4>("v", 100, culab::normal(5, 0.1));
  const auto out = c.output<float>("out", 100);
  const auto whole = [&](std::size_t i) { return std::norm(z.host[i]) * (v.host[i].w - v.host[i].x); };
  c.expect(out, whole);
  c.observe(right([&] { for (int i = 0; i < 100; ++i) out.host[i] = whole(i); }),
            real([&] {
              for (int i = 0; i < 100; ++i)
                out.host[i] = std::norm(z.host[i].real()) * (v.host[i].w - v.host[i].x);
            }));
}
CULAB_EXPERIMENT("lanes", "", run, right, real))");
  box.run(experiment("lanes.cu", "quick: true"));
  CHECK(row(box.results(), "right").verified);
  CHECK(row(box.results(), "real").status == Status::wrong);
}
