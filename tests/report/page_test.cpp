// report.html, in a real browser.

#include <fmt/format.h>
#include <unistd.h>

#include <boost/algorithm/string/replace.hpp>

#include "judge/judge.hpp"
#include "report/report.hpp"
#include "support/samples.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

/// What the script gives, when it runs in a real browser once the page has loaded.
std::string ask_browser(const std::string& page, const std::string& script) {
  need_program("chromium");
  const Sandbox box;
  box.write("page.html", page + "<script>onload = () => document.documentElement.textContent = " +
                             script + "</script>");
  Strings command{"chromium",
                  "--headless",
                  "--disable-gpu",
                  "--no-first-run",
                  "--disable-background-networking",
                  "--disable-component-update",
                  "--user-data-dir=profile",
                  "--dump-dom",
                  "page.html"};
  if (::geteuid() == 0) command.emplace_back("--no-sandbox");
  return box.execute(command).text;
}

Files files_of(Run run) {
  judge(run);
  return render_report(run);
}

/// Opens each example in a frame, and gives what `look` returns for them, each after its name. A
/// headless window cannot be as narrow as a phone, but a frame can.
std::string look_at_examples(int width, const std::string& look) {
  std::string frames;
  for (const auto& folder :
       std::filesystem::directory_iterator(source_folder / "reports/examples")) {
    if (!exists(folder.path() / "report.html")) continue;
    std::string page = os::read_file(folder.path() / "report.html");
    boost::replace_all(page, "&", "&amp;");
    boost::replace_all(page, "\"", "&quot;");
    frames += fmt::format(R"(<iframe name="{}" width="{}" srcdoc="{}"></iframe>)",
                          folder.path().filename().string(), width, page);
  }
  REQUIRE_FALSE(frames.empty());
  return ask_browser(
      "<meta charset=utf-8>" + frames,
      "'Faults' + ': [' + [...document.querySelectorAll('iframe')].flatMap(frame => (" + look +
          ")(frame.contentWindow).map(fault => frame.name + ': ' + fault)) + ']'");
}

}  // namespace

TEST_CASE("in a browser, users' text stays text and the page needs nothing else") {
  const std::string attack = "</title></svg><script>hit=1</script><img src=x onerror=hit=1>";
  Run run = run_of(experiment(
      "demo", "cases: [{n: 1, label: '" + attack + "'}, {n: 2}], question: '" + attack + "'"));
  run.title = attack;
  run.description = attack + "\n\n[a](javascript:hit=1) ![b](http://localhost/b.png)";
  const std::string seen = ask_browser(files_of(run).at("report.html"),
                                       "['hit', typeof hit, document.scripts.length, "
                                       "document.querySelectorAll('[src], [href^=java]').length, "
                                       "document.querySelectorAll('svg').length, document.title == "
                                       "document.querySelector('h1').textContent, "
                                       "document.title.length].join()");
  CHECK_CONTAINS(seen, "hit,undefined,2,0,1,true," + std::to_string(attack.size()));
}

TEST_CASE("in a browser, a table sorts by value and not by spelling") {
  const std::string seen = ask_browser(
      files_of(run_of(experiment("demo", "variants: a, params: {n: [30, 2000000, 900, 1000]}")))
          .at("report.html"),
      "(t => [0, 1].map(() => (t.rows[0].cells[2].click(), "
      "[...t.tBodies[0].rows].map(r => r.cells[0].textContent).join(' '))).join(' / '))"
      "(document.querySelector('table'))");
  CHECK_CONTAINS(seen, "30 900 1,000 2,000,000 / 2,000,000 1,000 900 30");
}

TEST_CASE("in a browser, no example is cut on a phone, a laptop or A4") {
  const std::string too_wide = R"(page => {
    for (const details of page.document.querySelectorAll('details')) details.open = true;
    page.dispatchEvent(new Event(EVENT));
    const edge = page.document.querySelector('main').getBoundingClientRect().right + 1;
    return [...page.document.querySelectorAll('th, td, pre, p, li, .chart')]
        .filter(part => part.getBoundingClientRect().right > edge ||
                        (!part.closest('p:has(.chart)') && part.scrollWidth > part.clientWidth + 1))
        .map(part => part.textContent.slice(0, 30));
  })";
  for (const auto& [width, event] :
       {std::pair{390, "'resize'"}, {1280, "'resize'"}, {680, "'beforeprint'"}}) {
    INFO(width);
    CHECK_CONTAINS(look_at_examples(width, boost::replace_all_copy(too_wide, "EVENT", event)),
                   "Faults: []");
  }
}

TEST_CASE("in a browser, each answer of the examples leads to its section") {
  CHECK_CONTAINS(look_at_examples(1280, R"(page => {
    const links = [...page.document.querySelectorAll('a[href^="#"]')];
    const heading = link => page.document.getElementById(link.getAttribute('href').slice(1))?.parentElement.textContent;
    return links.length < 3 ? ['no links'] : links.filter(link => heading(link) != link.textContent).map(link => link.textContent);
  })"),
                 "Faults: []");
}

TEST_CASE("in a browser, an answer finds its section whatever the experiment is called") {
  const Run run =
      run_of("experiments: [{plugin: demo, name: Answers}, {plugin: demo, name: Results}]");
  CHECK_CONTAINS(ask_browser(files_of(run).at("report.html"),
                             "[...document.querySelectorAll('li a')].map(a => "
                             "document.getElementById(a.hash.slice(1))).map(at => "
                             "at.parentElement.tagName + ' ' + at.id).join()"),
                 "H2 answers-1,H2 results-1");
}

TEST_CASE("in a browser, a button selects just the line to copy, and a chart has its values") {
  const std::string page = os::read_file(source_folder / "reports/examples/tune/report.html");
  const std::string seen = ask_browser(
      page,
      "(document.querySelectorAll('button')[1].click(), '<' + getSelection().toString().trim() + "
      "'> ' + document.querySelector('rect > title').textContent)");
  CHECK_CONTAINS(seen, "&lt;params: {size: 4096, BM: ");
  CHECK_CONTAINS(seen, "}&gt; cublas: ");
  CHECK_CONTAINS(seen, " TFLOP/s");
}

TEST_CASE("in a browser, each line that a button copies runs") {
  Sandbox box;
  box.environment.push_back("PATH=" + (build_folder / "bin").string());
  const std::string settings = "variants: suspect, measure: {max_time: 1ms, precision: 50%}";
  box.run(experiment("rows", settings + ", params: {lesson: drops_tail, rows: 8, width: 256}, "
                                        "tune: {over: {block: [32, 64]}}"),
          {"--thorough"});
  const std::string page =
      ask_browser(box.read("out/report.html"),
                  "[...document.querySelectorAll('button')].map(button => (button.click(), "
                  "'§' + getSelection().toString())).join('') + '§'");
  const Strings copied = split(boost::replace_all_copy(page, "§", "\1"), '\1');
  INFO(page);
  REQUIRE(copied.size() == 6);  // The first and the last are the browser's own tags.
  const std::string &shows_fault = copied[1], &winner = copied[2], &config = copied[3],
                    &again = copied[4];

  box.write("config.yaml", config);
  CHECK(box.execute({"/bin/sh", "-c", again}).code == 0);
  CHECK_CONTAINS(box.execute({"/bin/sh", "-c", shows_fault}).text, "1 was wrong");
  CHECK(box.run(experiment("rows", settings + ", " + trimmed(winner)), {"--quick"}).code == 0);
}
