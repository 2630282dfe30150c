// Why kernels are slow, on what was counted on an H200. fixtures/causes.json is a run of
//   culab run causes --explain

#include "analyse/compare.hpp"
#include "analyse/known_causes.hpp"
#include "analyse/peaks.hpp"
#include "judge/judge.hpp"
#include "report/report.hpp"
#include "store/journal.hpp"
#include "support/samples.hpp"

using namespace culab;
using namespace culab::test;

namespace {

Run captured() {
  return to_judge_again(load_results(source_folder / "tests/fixtures/causes.json"));
}

Profile& profile_of(Run& run, const char* variant) {
  return std::ranges::find(run.results, variant, &Result::variant)->profiles.at(0);
}

Run example(const char* name) {
  Run run = load_results(source_folder / "reports/examples" / name);
  judge(run);
  return run;
}

}  // namespace

TEST_CASE("each kernel gets its cause and a clean one no waste") {
  Run run = captured();
  judge(run);
  check_known_causes(run);
  CHECK(row(run, "memory_float4").metrics.at("culab.sectors_per_load") == 16);
  CHECK(row(run, "uncoalesced_stride").metrics.at("culab.sectors_per_load") == 16);
}

TEST_CASE("each rung of the ladders gets its cause") {
  const Run transpose = example("transpose"), matmul = example("matmul");
  CHECK(row(transpose, "naive").cause == Cause::uncoalesced);
  CHECK(row(transpose, "tiled").cause == Cause::bank_conflicts);
  CHECK(row(transpose, "padded").cause == Cause::memory);
  CHECK(row(matmul, "shared").cause == Cause::repeated_loads);
  CHECK(row(matmul, "cublas").cause == Cause::arithmetic);
  CHECK_CONTAINS(row(matmul, "cublas_bf16").limit, "tensor cores");
  CHECK(row(example("reduce"), "atomic").cause == Cause::atomics);
  CHECK(row(example("heap_speed"), "builtin").cause == Cause::latency);
}

TEST_CASE("the advice for each step of the matmul ladder points to the next") {
  const Run run = example("matmul");
  for (const auto& [variant, next] : {std::pair{"naive", "into shared memory"},
                                      {"shared", "in registers"},
                                      {"registers", "tensor cores"},
                                      {"tensor", "Use wgmma"},
                                      {"wgmma", "TMA"},
                                      {"tma", "Specialise the warps"},
                                      {"specialised", "cluster"}}) {
    INFO(variant);
    CHECK_CONTAINS(
        explain_profile(row(run, variant).profiles.at(0), run.machine.cards.at(0)).at(0).remedy,
        next);
  }
  const std::string report = render_report(run).at("report.md");
  CHECK_CONTAINS(report, "MHz at which it ran");
  CHECK_CONTAINS(report, "tensor core utilisation went from");
}

TEST_CASE("waste is put only at a line that could hold it") {
  Run run = captured();
  std::vector<HotLine>& lines = profile_of(run, "bank_conflicts").lines;
  std::erase_if(lines, [](const HotLine& line) { return contains(line.place.source, "tile"); });
  REQUIRE_FALSE(lines.empty());
  judge(run);

  const auto blamed = [&](const char* variant) { return row(run, variant).findings.at(0).source; };
  CHECK(blamed("uncoalesced_gather").starts_with("out["));
  CHECK(blamed("atomics_global").starts_with("atomicAdd("));
  CHECK(blamed("double_precision").starts_with("x = x * 0.99 +"));
  CHECK(blamed("slow_function_pow").ends_with("pow(x, 2.5));"));
  CHECK(blamed("slow_function_sine") == "x = sinf(x);");
  CHECK(blamed("integer_division").ends_with("rest / base;"));
  CHECK(blamed("bank_conflicts").empty());
  CHECK(blamed("small_grid").empty());
}

TEST_CASE("a bound on the gain holds for the fix, and the largest comes first") {
  Run run = captured();
  Profile& both = profile_of(run, "slow_function_sine");
  both.counters.threads_per_instruction = 16;
  judge(run);
  const Result &narrow = row(run, "narrow_loads"), &wide = row(run, "memory_float4");
  const double gain = 2 * seconds_of(narrow) / seconds_of(wide);  // It moves half as many bytes.
  CHECK(narrow.findings.at(0).gain > gain);
  CHECK(narrow.findings.at(0).gain < 1.5 * gain);
  const auto& findings = row(run, "slow_function_sine").findings;
  CHECK(findings.at(0).kind == FindingKind::slow_function);
  CHECK(findings.at(1).kind == FindingKind::divergence);
  CHECK(findings[0].gain > findings[1].gain);
}

TEST_CASE("slow arithmetic is no waste behind a saturated memory, nor is any in a debug build") {
  Run run = captured();
  profile_of(run, "slow_function_sine").counters.memory = 0.95;
  profile_of(run, "spills").mix.marks.emplace_back(marks::debug);
  judge(run);
  CHECK(row(run, "slow_function_sine").cause == Cause::memory);
  const Result& debug = row(run, "spills");
  CHECK(debug.findings.at(0).kind == FindingKind::debug_build);
  CHECK(debug.findings[0].line > 0);
  CHECK_FALSE(has_finding(debug, FindingKind::spills));
}

TEST_CASE("a comparison of explained runs says which counters changed") {
  Run before = captured(), after = captured();
  profile_of(after, "bank_conflicts").counters.bank_conflicts = 0;
  judge(before);
  judge(after);
  const auto report = [&](const Run& run) {
    return render_comparison(compare(before, run, 0.02)).at("report.md");
  };
  CHECK_CONTAINS(report(after), "bank conflicts fell to almost none");
  CHECK_FALSE(contains(report(before), "What the counters show"));
}

TEST_CASE("a config chooses the kernel and the launch to explain") {
  const std::string start = "experiments:\n  - plugin: demo\n    explain: ";
  const Experiment chosen = plan_of(start + "{kernel: smooth, launch: 3}").steps.at(0).experiment;
  CHECK(chosen.explain);
  CHECK(chosen.explained == KernelChoice{"smooth", 3});
  CHECK_CONTAINS(mistakes_in(start + "{kernal: smooth}"), "kernel");
  CHECK_CONTAINS(mistakes_in(start + "{launch: 0}"), "launch");
}

TEST_CASE("where counters are refused the shape still speaks") {
  Run run = captured();
  for (Result& result : run.results) {
    result.profiles.clear();
    result.not_checked = {counters_gap("this machine keeps them")};
  }
  judge(run);
  CHECK(row(run, "small_grid").cause == Cause::small_grid);
  CHECK(has_finding(row(run, "spills"), FindingKind::spills));
  CHECK(has_finding(row(run, "low_occupancy"), FindingKind::low_occupancy));
  CHECK(row(run, "bank_conflicts").cause == Cause::unknown);
  CHECK_FALSE(row(run, "memory_float4").metrics.contains("culab.memory_use"));
  CHECK_CONTAINS(render_report(run).at("report.md"), "its kernels: this machine keeps them.");
}

TEST_CASE("arithmetic is set against the peak of the unit that the plugin names") {
  Run run = example("matmul");
  for (Result& result : run.results) result.profiles.clear();
  judge(run);
  CHECK(row(run, "cublas").cause == Cause::arithmetic);
  CHECK_CONTAINS(row(run, "cublas").limit, "of the FP32 peak");
  CHECK_CONTAINS(row(run, "naive").limit, "unknown (");

  run.machine.cards.at(0).architecture = "sm_999";
  judge(run);
  CHECK(row(run, "cublas").limit == "unknown");
}

TEST_CASE("peaks and occupancy are known only from what a card says") {
  Card card = captured().machine.cards.at(0);
  CHECK(format_quantity(peak_of(card, Arithmetic::fp32).value(), Unit::flops) == "66.9 TFLOP/s");
  CHECK(format_quantity(peak_of(card, Arithmetic::fp64).value(), Unit::flops) == "33.5 TFLOP/s");
  CHECK_FALSE(peak_of(card, Arithmetic::unstated));
  card.name = "NVIDIA H20";
  CHECK_FALSE(peak_of(card, Arithmetic::tensor_16));

  const auto share = [&](int threads, int registers, int shared_bytes) {
    return occupancy_of({.registers = registers, .shared_bytes = shared_bytes, .threads = threads},
                        card)
        .value()
        .share;
  };
  CHECK(share(256, 32, 0) == 1);
  CHECK(share(32, 32, 0) == 0.5);
  CHECK(share(256, 33, 0) == 0.75);
  CHECK(share(256, 128, 0) == 0.25);
  CHECK(share(64, 16, 48 << 10) == 0.125);
}

TEST_CASE("a kernel of CUTLASS goes by the name of its instance") {
  CHECK(shorten_kernel_name("cutlass::Kernel2<cutlass_80_simt_sgemm_256x128_8x4_nn_align1>") ==
        "cutlass_80_simt_sgemm_256x128_8x4_nn_align1");
  CHECK(goes_by("hopper::multiply<2>", "multiply"));
  CHECK(goes_by("hopper::multiply<2>", "hopper::multiply<2>"));
  CHECK_FALSE(goes_by("hopper::premultiply", "multiply"));
}

TEST_CASE("shared memory is given out in larger pieces before Ampere") {
  Card card = captured().machine.cards.at(0);
  card.multiprocessor = {
      .threads = 2048, .blocks = 32, .registers = 65536, .shared_bytes = 64 << 10};
  const Kernel kernel{.registers = 16, .shared_bytes = 2100, .threads = 32};
  CHECK(occupancy_of(kernel, card).value().blocks == 30);
  card.architecture = "sm_75";
  CHECK(occupancy_of(kernel, card).value().blocks == 28);
  for (const char* newer : {"sm_101", "sm_110", "sm_121"}) {
    card.architecture = newer;
    CHECK(peak_of(card, Arithmetic::fp32));
  }
}
