// Which charts a report gets, by the default rule and as a config asks.

#include "judge/judge.hpp"
#include "report/report.hpp"
#include "support/samples.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

Files files_of(const std::string& keys) {
  Run run = run_of(experiment("demo", keys));
  judge(run);
  return render_report(run);
}

Strings charts_in(const Files& files) {
  Strings names;
  for (const auto& [name, text] : files) {
    if (name.starts_with("charts/")) names.push_back(name.substr(10, name.size() - 14));
  }
  return names;
}

const std::string shapes =
    "cases: [{label: wide, n: 8, y: 90}, {label: tall, n: 900, y: 2}, {label: small, n: 9, y: 3}, "
    "{label: large, n: 800, y: 80}], params: {mode: [no, on, 快]}";

}  // namespace

TEST_CASE("unrelated shapes get bars, with or without labels, and steady ones get lines") {
  const Files labelled = files_of(shapes);
  REQUIRE(charts_in(labelled) == Strings{"time-of-each-variant"});
  CHECK_CONTAINS(labelled.at("charts/01-time-of-each-variant.svg"), ">tall, mode = on<");
  CHECK_CONTAINS(labelled.at("results.csv"), ",tall,900,2,");
  CHECK(charts_in(files_of(
            "cases: [{n: 8, y: 90}, {n: 900, y: 2}, {n: 9, y: 1}], params: {mode: [no, on]}")) ==
        Strings{"time-of-each-variant"});
  CHECK(charts_in(files_of("cases: [{n: 1, y: 1}, {n: 2, y: 2}, {n: 4, y: 4}]")) ==
        Strings{"time-against-n"});
}

TEST_CASE("a grid gets a heat map, and a report says which slices it left out") {
  const std::string grid =
      "variants: a, params: {n: {from: 1, to: 10, step: 1}, y: {from: 1, to: 9, step: 1}";
  CHECK(charts_in(files_of(grid + "}")) == Strings{"time-over-n-and-y"});
  const Files sliced = files_of(grid + ", size: {from: 1, to: 9, step: 1}}");
  CHECK(charts_in(sliced).size() == 6);
  CHECK_CONTAINS(sliced.at("report.md"), "This shows 6 of 9 slices.");
}

TEST_CASE("a chart that is thinned keeps a case's variants together") {
  const Files files = files_of(
      "variants: [a, b], params: {n: [1, 2], y: {from: 1, to: 20, step: 1}}, "
      "charts: [{x: n, lines: [y, variant]}]");
  CHECK_CONTAINS(files.at("report.md"), "This shows 16 of 40 lines.");
  const std::string charts = files.at("charts/01-time-against-n-1-of-2.svg") +
                             files.at("charts/02-time-against-n-2-of-2.svg");
  CHECK_CONTAINS(charts, ">y = 20, a<");
  for (int y = 1; y <= 20; ++y) {
    const std::string name = ">y = " + std::to_string(y);
    CHECK(contains(charts, name + ", a<") == contains(charts, name + ", b<"));
  }
}

TEST_CASE("a log scale that cannot be had is not dropped in silence") {
  const auto is_noted = [](const std::string& values) {
    const Files files =
        files_of("params: {x: " + values + "}, charts: [{x: x, x_scale: log, y_scale: log}]");
    return contains(files.at("report.md"), "An axis is linear");
  };
  CHECK(is_noted("[0, 1, 10]"));
  CHECK_FALSE(is_noted("[1, 10]"));
}

TEST_CASE("a config chooses axes, panels, scales and heat maps") {
  CHECK(charts_in(files_of(shapes + ", charts: [{x: label, y: time, panels: mode}]")) ==
        Strings{"time-by-label-mode-no", "time-by-label-mode-on", "time-by-label-mode"});
  const Files files = files_of(
      "variants: a, params: {n: [1, 2, 3], y: [1, 2]}, charts: [{x: n, x_scale: log, title: Mine}, "
      "{kind: heatmap, x: y, y: n, value: time}, {x: n, y: leaked}]");
  CHECK_CONTAINS(files.at("charts/01-mine.svg"), "n, log scale");
  CHECK_CONTAINS(files.at("charts/02-time-over-y-and-n.svg"), ">3.00 µs<");
  CHECK_CONTAINS(files.at("report.md"), "A chart of `leaked` is left out");

  for (const auto& [chart, message] :
       {words("{x: m}", "'x'"), words("{x: n, y: tim}", "did you mean 'time'"),
        words("{x: n, panels: n}", "uses 'n' twice"),
        words("{kind: lines, x: mode}", "lines need a parameter that is a number"),
        words("{kind: heatmap, x: n}", "a heat map needs")})
    CHECK_CONTAINS(mistakes_in(experiment("demo", "charts: " + std::string(chart))), message);
}

TEST_CASE("an expectation can name a case by its label") {
  const Files files =
      files_of(shapes + ", expect: {where: {label: wide}, metric: time, at_most: 8us}");
  CHECK_CONTAINS(files.at("report.md"), "Met: time is at most 8.00 µs for wide");
  CHECK_CONTAINS(
      mistakes_in(experiment("demo", shapes + ", expect: {where: {label: odd}, status: ok}")),
      "no case has odd");
}

TEST_CASE("new titles and charts need no new measurement") {
  const Sandbox box;
  const std::string keys = "variants: good, params: {n: [1, 2, 3]}, measure: {max_time: 1ms}";
  REQUIRE(box.run(experiment("misbehave", keys)).code == 0);
  const std::string log = box.read("log");
  box.write("new.yaml",
            "title: Anew\n" +
                experiment("misbehave", keys + ", question: Why, charts: {x: n, kind: bars}"));
  REQUIRE(box.culab({"report", "out", "--config", "new.yaml"}).code == 0);
  CHECK_CONTAINS(box.read("out/report.md"), "# Anew");
  CHECK_CONTAINS(box.read("out/report.md"), "-by-n.svg");
  CHECK(box.culab({"run", "new.yaml", "--out", "out", "--resume"}).code == 0);
  CHECK(box.read("log") == log);

  box.write("new.yaml", experiment("misbehave", "variants: good"));
  CHECK_CONTAINS(box.culab({"report", "out", "--config", "new.yaml"}).text,
                 "not the config of these results");
}
