// What was written against release 2 keeps working. The files in fixtures/v2 never change.

#include "analyse/compare.hpp"
#include "base/digest.hpp"
#include "sdk/frozen.hpp"
#include "store/journal.hpp"

using namespace culab;
using namespace culab::test;

namespace {

const os::Path frozen = source_folder / "tests/fixtures/v2";

void require_works(const Sandbox& box, const os::Path& config) {
  const Ran ran = box.culab({"run", config, "--with-source", "--out", "out"});
  INFO(ran.text);
  REQUIRE(ran.code == 0);
  CHECK_CONTAINS(ran.text, "3 expectations held");
  const Run run = box.results();
  CHECK(row(run, "cpu").verified);
  CHECK(row(run, "cpu").notes == Strings{"hello 12"});
  CHECK(row(run, "cpu").tuning->trials.size() == 5);
  CHECK(row(run, "gpu").verified == has_gpu());
}

}  // namespace

// clang-format off
AT(param, size, 0); AT(param, type, 4); AT(param, name, 8); AT(param, help, 16);
AT(param, choices, 24); AT(param, integer, 32); AT(param, integer_min, 40);
AT(param, integer_max, 48); AT(param, real, 56); AT(param, real_min, 64); AT(param, real_max, 72);
AT(param, unit, 80);
AT(variant, size, 0); AT(variant, side, 4); AT(variant, name, 8); AT(variant, help, 16);
AT(metric, size, 0); AT(metric, unit, 4); AT(metric, name, 8); AT(metric, help, 16);
AT(buffer, size, 0); AT(buffer, role, 4); AT(buffer, name, 8); AT(buffer, count, 16);
AT(buffer, element_size, 24); AT(buffer, element_kind, 32); AT(buffer, memory, 36);
AT(buffer, id, 40); AT(buffer, host, 48); AT(buffer, device, 56);
AT(expectation, size, 0); AT(expectation, constant, 4); AT(expectation, buffer, 8);
AT(expectation, values, 16); AT(expectation, absolute, 24); AT(expectation, relative, 32);
AT(body, size, 0); AT(body, timed, 4); AT(body, variant, 8); AT(body, data, 16); AT(body, run, 24);
AT(body, check, 32); AT(body, bytes, 40); AT(body, flops, 48); AT(body, writes, 56);
AT(body, write_count, 64);
AT(table, size, 0); AT(table, columns, 4); AT(table, title, 8); AT(table, cells, 16);
AT(table, cell_count, 24);
AT(series, size, 0); AT(series, count, 4); AT(series, title, 8); AT(series, x_label, 16);
AT(series, y_label, 24); AT(series, name, 32); AT(series, x, 40); AT(series, y, 48);
AT(host, size, 0); AT(host, context, 8); AT(host, integer, 16); AT(host, real, 24);
AT(host, wants, 32); AT(host, allocate, 40); AT(host, upload, 48); AT(host, download, 56);
AT(host, expect, 64); AT(host, execute, 72); AT(host, metric, 80); AT(host, note, 88);
AT(host, table, 96); AT(host, series, 104); AT(host, printed_lines, 112); AT(host, fail, 120);
AT(plugin, size, 0); AT(plugin, version, 4); AT(plugin, name, 8); AT(plugin, summary, 16);
AT(plugin, compiler, 24); AT(plugin, architectures, 32); AT(plugin, flags, 40);
AT(plugin, params, 48); AT(plugin, param_count, 56); AT(plugin, variants, 64);
AT(plugin, variant_count, 72); AT(plugin, metrics, 80); AT(plugin, metric_count, 88);
AT(plugin, run, 96); AT(plugin, load_code, 104);
AT(param, text, 88); AT(variant, flags, 24); AT(buffer, lanes, 64); AT(buffer, shape, 72);
AT(kernel, size, 0); AT(kernel, file, 8); AT(kernel, expression, 16); AT(kernel, macros, 24);
AT(launch, size, 0); AT(launch, argument_count, 4); AT(launch, kernel, 8); AT(launch, grid, 16);
AT(launch, block, 28); AT(launch, shared_bytes, 40); AT(launch, stream, 48);
AT(launch, arguments, 56); AT(launch, argument_sizes, 64);
AT(array, size, 0); AT(array, element_kind, 4); AT(array, element_size, 8); AT(array, lanes, 16);
AT(array, values, 24); AT(array, count, 32); AT(array, shape, 40); AT(array, dimensions, 48);
AT(expectation, typical, 40); AT(expectation, nan, 48); AT(expectation, from, 52);
AT(expectation, source, 56); AT(expectation, variant, 64);
AT(body, arithmetic, 72); AT(host, launch, 128); AT(host, text, 136); AT(host, load, 144);
AT(plugin, source_digest, 112); AT(plugin, kernels, 120); AT(plugin, kernel_count, 128);
// clang-format on

TEST_CASE("a plugin built on release 2's headers runs its config") {
  require_works(Sandbox(), frozen / "config.yaml");
}

TEST_CASE("release 2's plugin compiles with today's headers") {
  const Sandbox box;
  for (const char* file : {"frozen2.cu", "frozen2.cuh", "data.npy"})
    box.write(file, os::read_file(frozen / file));
  std::string config = os::read_file(frozen / "config.yaml");
  box.write("c.yaml", config.insert(config.find("frozen2\n") + 7, ".cu"));
  require_works(box, "c.yaml");
}

TEST_CASE("release 2's results open whole and draw a report") {
  for (const auto& [name, part] :
       {words("programs.json", "fill.cu:7"), words("softmax.json", "**Data**"),
        words("tune.json", "**winner**"), words("mistakes.json", "mistakes.cu:50")}) {
    require_opens_whole(frozen / "results" / name);
    const Sandbox box;
    REQUIRE(box.culab({"report", frozen / "results" / name, "--out", "out"}).code == 0);
    CHECK_CONTAINS(box.read("out/report.md"), part);
  }
}

TEST_CASE("release 2's journal opens with its verdicts, and vouches for no time") {
  Run run = load_results(frozen / "results/journal.jsonl");
  judge(run);
  REQUIRE(run.results.size() == 4);
  CHECK((row(run, "good").verified && row(run, "good").seconds));
  CHECK(find_required_gap(row(run, "good")) != nullptr);
  CHECK(has_finding(row(run, "once"), FindingKind::not_repeatable));
  CHECK((row(run, "crash").status == Status::crashed && row(run, "crash").expected));
  CHECK(find_gap(row(run, "sleep"), "program") != nullptr);
}

TEST_CASE("data from before digests changed are not said to differ") {
  const Run before = load_results(frozen / "results/softmax.json");
  Run after = before;
  after.upgraded_from = 0;
  after.experiments.back().files.begin()->second = digest("the same data");
  const Strings doubts = compare(before, after, 0.02).doubts;
  REQUIRE(doubts.size() == 1);
  CHECK_CONTAINS(doubts[0], "may differ: an earlier release of culab used another checksum");
}
