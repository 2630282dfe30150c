#include "report/report.hpp"

#include <cmath>
#include <random>

#include "base/digest.hpp"
#include "judge/judge.hpp"
#include "report/markdown.hpp"
#include "support/samples.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

std::string as_html(const Sandbox& box, const std::string& markdown) {
  box.write("page.md", markdown);
  return box
      .execute({"cmark-gfm", "--unsafe", "-e", "table", "-e", "strikethrough", "-e", "autolink",
                "page.md"})
      .text;
}

std::size_t occurrences(const std::string& text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at) ++count;
  return count;
}

std::string html_escaped(const std::string& text) {
  std::string html;
  for (const char letter : text)
    html += letter == '&'   ? "&amp;"
            : letter == '<' ? "&lt;"
            : letter == '>' ? "&gt;"
            : letter == '"' ? "&quot;"
                            : std::string(1, letter);
  return html;
}

bool in_order(const std::string& text, std::string_view first, std::string_view second) {
  return contains(text, second) && text.find(first) < text.find(second);
}

Files files_of(const std::string& keys) {
  Run run = run_of(experiment("demo", keys));
  judge(run);
  return render_report(run);
}

}  // namespace

TEST_CASE("any text comes out of a real GFM parser as it went in") {
  need_program("cmark-gfm");
  const Strings pieces{"|", "`", "\\", "*",  "_", "<b>", "&amp;", "[a](b)", "![", "~~", "#",
                       "-", "+", "1.", "2)", "=", ">",   "a",     " ",      "中", "$",  ":"};
  std::mt19937 random(6);
  markdown::Table table;
  Strings texts;
  std::string page;
  for (int i = 0; i < 1000; ++i) {
    std::string text;
    for (auto count = 1 + random() % 5; count > 0; --count)
      text += pieces[random() % pieces.size()];
    if (trimmed(text).empty()) continue;
    texts.push_back(trimmed(text));
    page += markdown::text(text) + "\n\n";
    table.row();
    table.cell("A", markdown::text(text));
    table.cell("B", markdown::code(text));
  }
  const std::string html = as_html(Sandbox(), page + table.render());
  CHECK(occurrences(html, "<td>") == 2 * texts.size());
  for (const std::string& text : texts) {
    INFO(text);
    REQUIRE(contains(html, "<p>" + html_escaped(text) + "</p>"));
    REQUIRE(contains(html, "<td>" + html_escaped(text) + "</td>"));
  }
}

TEST_CASE("a URL stays the address that it was") {
  need_program("cmark-gfm");
  const Sandbox box;
  for (const std::string url : {"https://example.org/~me/q?a=1&b=2#answer",
                                "http://a.b/*c*_d_&amp;e", "https://a.b/c_(d)"}) {
    const std::string link = html_escaped(url) + "\">" + html_escaped(url) + "</a>";
    CHECK_CONTAINS(as_html(box, markdown::text("Is " + url + "? *Yes*")), link + "? *Yes*");
  }
  CHECK_CONTAINS(as_html(box, markdown::text("See www.a.org/~b#c")), "See www.a.org/~b#c");
}

TEST_CASE("hostile text leaves the report and charts and CSV and terminal intact") {
  need_program("cmark-gfm");
  need_program("xmllint");
  const Sandbox box;
  const Ran ran = box.run(R"(
title: "=a|b <script>x</script> \e[31m"
description: "**bold** <script>alert(1)</script>\n```\nnever closed"
experiments:
  - {name: "=1+1|`\n# x", plugin: misbehave, question: "<img src=x>", variants: [good, "=hostile|`<script>"], params: {setup: [fine, throw]}, measure: {max_time: 10ms}}
)");
  CHECK(ran.code == 1);
  const std::string html = as_html(box, box.read("out/report.md")),
                    csv = box.read("out/results.csv");
  for (const std::string& text : {ran.text, html, csv}) CHECK(text == printable(text));
  CHECK(occurrences(html, "<script") == 0);
  CHECK(occurrences(html, "<img src=x") == 0);
  CHECK(occurrences(html, "<h1>") == 1);
  CHECK(occurrences(html, "<table>") == 3);
  CHECK_CONTAINS(html, "<strong>bold</strong>");
  CHECK_CONTAINS(html, "<h2>Method</h2>");
  CHECK(occurrences(csv, ",=") + occurrences(csv, "\n=") + occurrences(csv, "\"=") == 0);
  CHECK(occurrences(csv, "\"") % 2 == 0);
  CHECK(box.execute({"sh", "-c", "xmllint --noout out/charts/01* out/charts/02*"}).code == 0);
  CHECK(std::isnan(box.results().results.at(1).metrics.at("odd|<b>")));
}

TEST_CASE("charts survive any values") {
  need_program("xmllint");
  const Sandbox box;
  const std::vector<double> values{0,    -5,    1,      1 + 1e-15, 1e-320,  1e-9,
                                   3e12, 1e308, -1e308, NAN,       INFINITY};
  std::mt19937 random(7);
  const auto any = [&] { return values[random() % values.size()]; };
  for (int i = 0; i < 300; ++i) {
    const auto unit = static_cast<Unit>(i % 7);
    LineChart lines{"<t>", "&", "x", "y", unit, unit, {{std::string(500, 'w')}, {"中"}}};
    BarChart bars{"<t>", "&", unit, {}, i % 2 == 0};
    for (int count = i % 4; count > 0; --count) {
      lines.lines[0].points.emplace_back(any(), any());
      bars.bars.push_back({"\xFF", {any(), any(), any()}, "]]>"});
    }
    for (const std::string& svg : {draw(lines), draw(bars)}) {
      INFO(svg);
      REQUIRE(
          (occurrences(svg, "nan") + occurrences(svg, "inf") + occurrences(svg, "width=\"-") == 0 &&
           svg.size() < 10'000));
      box.write(digest(svg) + ".svg", svg);
    }
  }
  CHECK(box.execute({"sh", "-c", "xmllint --noout *.svg"}).code == 0);
}

TEST_CASE("a sweep gets lines and variants get bars") {
  const std::string lines =
      files_of("params: {n: [1, 100, 10000]}").at("charts/01-time-against-n.svg");
  CHECK(occurrences(lines, "<polyline") == 3);
  CHECK_CONTAINS(lines, "n, log scale");
  CHECK_CONTAINS(files_of("params: {n: 8}").at("charts/01-time-of-each-variant.svg"),
                 "4.00 µs (2.00×)");
  CHECK(occurrences(files_of("params: {n: [1, 2, 3, 4]}").at("charts/01-time-against-n.svg"),
                    "log scale") == 0);
}

TEST_CASE("too many lines are split over charts") {
  const Files files = files_of("params: {n: [1, 2, 3, 4], y: [1, 2, 3]}");
  CHECK_CONTAINS(files.at("charts/03-time-against-n-y-3.svg"), "y = 3");
}

TEST_CASE("the report opens with the answer and ends with the config") {
  const std::string report = files_of("params: {n: 8}, variants: [a, b]").at("report.md");
  CHECK(in_order(report, "2.00× faster than `a`", "## demo"));
  CHECK_CONTAINS(report, "| `b`     | 4.00 µs ± 0.1% | 2.00× ± 0.1% |");
  CHECK(in_order(report, "## Machine", "{plugin: demo, params: {n: 8}"));
}

TEST_CASE("an experiment whose tuning did not run gets no tick") {
  Run run = run_of(experiment("demo", "tune: {variant: a, over: {n: [1, 2]}}"));
  fail(run.results[0], Symptom::cannot_run);
  judge(run);
  CHECK_CONTAINS(render_report(run).at("report.md"), "➖ [**demo**](#demo): Nothing was tuned. ");
}

TEST_CASE("a winner that loses to the untuned values is not offered") {
  const auto report_with = [](double untuned) {
    Run run = run_of(experiment("demo", "variants: a, tune: {over: {y: [2]}}"));
    Result& result = run.results.at(0);
    result.tuned = {{"y", std::int64_t{2}}};
    Tuning& tuning = result.tuning.emplace({});
    tuning.trials.push_back({.values = result.tuned, .seconds = 1});
    tuning.finalists.push_back({result.tuned, {1, 1, 1}});
    tuning.untuned = Interval{untuned, untuned, untuned};
    judge(run);
    return render_report(run).at("report.md");
  };
  CHECK_CONTAINS(report_with(2), "params: {y: 2}");
  CHECK_CONTAINS(report_with(0.5), "so keep them");
  CHECK_FALSE(contains(report_with(0.5), "params: {y: 2}"));
}

TEST_CASE("a warning takes away the tick and findings come worst first with their lines") {
  Run run = run_of(experiment("demo", "variants: [a, b]"));
  run.results[0].diagnoses = {{SanitizerTool::racecheck,
                               {{.what = "A race",
                                 .location = "k.cu:7",
                                 .kind = FindingKind::race,
                                 .doubtful = true,
                                 .source = "cell[i] = 1;"}}}};
  Timing timing = timing_of(run.results[1]);
  timing.timer = Timer::events;
  timing.neighbour = "a";
  run.results[1].timing = timing;
  judge(run);
  CHECK((run.results[0].findings.at(0).file == "k.cu" && run.results[0].findings.at(0).line == 7));
  std::string report = render_report(run).at("report.md");
  CHECK(occurrences(report, "✅") == 0);
  CHECK_CONTAINS(report, "| events, because of `a` |");
  CHECK(in_order(report, "**⚠ Warning** at `k.cu:7` (race): A race.", "cell[i] = 1;"));

  fail(run.results[0], Symptom::unwritten_value, "Too large.");
  judge(run);
  report = render_report(run).at("report.md");
  CHECK(in_order(report, "(wrong_output): Too large.", "(race): A race."));
}
