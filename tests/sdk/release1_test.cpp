// What was written against version 1 keeps working. The files in fixtures/v1 never change.

#include "sdk/frozen.hpp"

using namespace culab;
using namespace culab::test;

namespace {

const os::Path frozen = source_folder / "tests/fixtures/v1";

void require_works(const Sandbox& box, const Ran& ran) {
  INFO(ran.text);
  REQUIRE(ran.code == 0);
  const Run run = box.results();
  for (const Judgement& judgement : run.expectations) CHECK(judgement.verdict == Verdict::held);
  const Result& result = row(run, "cpu");
  CHECK((result.verified && result.seconds));
  CHECK(result.metrics.at("lines") == 1);
  CHECK(result.notes == Strings{"A note."});
  CHECK(result.tables.at(0).rows.at(1) == Strings{"a", "1"});
  CHECK(result.series.at(0).y == std::vector<double>{2, 3});
  CHECK(run.results.back().status == Status::skipped);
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
// clang-format on

TEST_CASE("a plugin built on the frozen headers runs the frozen config") {
  const Sandbox box;
  require_works(box, box.culab({"run", frozen / "config.yaml", "--out", "out"}));
}

TEST_CASE("the frozen plugin's source compiles with today's headers") {
  const Sandbox box;
  box.write("frozen.cu", os::read_file(frozen / "frozen.cu"));
  REQUIRE(box.execute({"sh", "-c", "sed 's/plugin: frozen/&.cu/' \"$0\" >c.yaml",
                       frozen / "config.yaml"})
              .code == 0);
  require_works(box, box.culab({"run", "c.yaml", "--out", "out"}));
}

TEST_CASE("the frozen results open whole and draw a report") {
  require_opens_whole(frozen / "results.json");

  const Sandbox box;
  REQUIRE(box.culab({"report", frozen / "results.json", "--out", "out"}).code == 0);
  for (const char* part :
       {"# Version 1", "NVIDIA H", "`add`: grid 79, block 128", "Held: held of cpu", "A note."})
    CHECK_CONTAINS(box.read("out/report.md"), part);
}
