// Programs that need no GPU, through the real command.

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "build/program_files.hpp"
#include "model/json.hpp"
#include "store/journal.hpp"
#include "subject/program/known_programs.hpp"
#include "support/samples.hpp"

using namespace culab;
using namespace culab::test;

namespace {

const std::string endings = R"(#include <unistd.h>
#include <cstdio>
#include <cstdlib>
int main(int, char** argv) {
  std::printf("began\n");
  volatile int* volatile nothing = nullptr;
  if (*argv[1] == 's') *nothing = 1;
  if (*argv[1] == 'a') std::abort();
  if (*argv[1] == 'h') for (;;) pause();
  if (*argv[1] == 'f' && fork() == 0) pause();
  if (*argv[1] == 'q') _exit(3);
  if (*argv[1] == 'r') std::getchar();
}
)";

std::string script(const std::string& text, const std::string& keys = "") {
  return fmt::format("experiments:\n  - {{program: sh, args: [-c, '{}'], {}}}\n", text, keys);
}

}  // namespace

TEST_CASE("a program keeps its output and its line however it ends") {
  const Sandbox box;
  box.write("endings.cpp", endings);
  CHECK(box.run("experiments: [{program: endings.cpp, args: ['{how}'], timeout: 2s, params: "
                "{how: [segfault, abort, hang, fork, quit, read]}}]")
            .code == 1);
  const auto rows = box.results().results;
  for (const Result& result : rows) CHECK(result.output == "began\n");
  for (const auto& [index, status, kind] : {std::tuple{0, Status::crashed, FindingKind::host_fault},
                                            {1, Status::crashed, FindingKind::host_fault},
                                            {2, Status::timeout, FindingKind::hang}}) {
    CHECK(rows.at(index).status == status);
    CHECK(rows[index].findings.at(0).kind == kind);
    CHECK(rows[index].findings[0].line == 7 + index);
  }
  CHECK_CONTAINS(findings_of(rows.at(3)), "were ended");
  CHECK(rows.at(4).message == "It exited with code 3.");
  CHECK(rows.at(5).status == Status::ok);
  CHECK(has_finding(rows[5], FindingKind::no_input));
}

TEST_CASE("arguments and input and variables and definitions are swept") {
  const Sandbox box;
  box.write("sum.cpp", R"(#include <cstdio>
#include <cstdlib>
static_assert(D < 5000, "too large");
int more();
int main(int, char** argv) {
  int in = 0;
  if (std::scanf("%d", &in) != 1) return 1;
  std::printf("sum %d\n", std::atoi(argv[1]) + in + std::atoi(std::getenv("E")) + D + more());
})");
  box.write("more.cpp", "int more() { return 10000; }");
  const std::string config = R"(experiments:
  - program: sum.cpp
    params: {a: 1, b: 20, c: 3e2, D: [4000, 5000]}
    args: ["{a}"]
    stdin: "{b}"
    env: {E: "{c}"}
    build: {defines: [D], sources: [more.cpp]}
    metrics: {sum: "sum {}"}
    measure: {repeats: 3}
    expect: [{where: {D: 4000}, metric: sum, equals: 14321}, {where: {D: 5000}, status: error}]
)";
  CHECK_CONTAINS(box.run(config).text, "2 expectations held");
  CHECK(timing_of(box.results().results.at(0)).processes == 3);
  CHECK_CONTAINS(box.results().results.at(1).output, "too large");
}

TEST_CASE("each of a program's sources is watched for edits and is copied") {
  const Sandbox box;
  box.write("main.cpp", "#include <cstdio>\nint n();\nint main() { std::printf(\"%d\", n()); }");
  const std::string config = "experiments: [{program: main.cpp, build: {sources: [n.cpp]}}]";
  for (const std::string number : {"1", "2"}) {
    box.write("n.cpp", "int n() { return " + number + "; }");
    REQUIRE(box.run(config, {"--with-source"}).code == 0);
    CHECK(box.results().results.at(0).output == number);
  }
  CHECK(box.read("out/sources/n.cpp") == box.read("n.cpp"));
}

TEST_CASE("other input in a file is noticed by compare and resume") {
  const Sandbox box;
  box.write("c.yaml", script("cat", "params: {k: [a, b]}, stdin_file: '{k}.txt'"));
  for (const char* step : {"1", "2"}) {
    for (const char* file : {"a.txt", "b.txt"}) box.write(file, step);
    REQUIRE(box.culab({"run", "c.yaml", "--out", step}).code == 0);
  }
  CHECK_CONTAINS(box.culab({"compare", "1", "2"}).text, "The data in a.txt and b.txt differ.");
  CHECK_CONTAINS(box.culab({"run", "c.yaml", "--out", "1", "--resume"}).text, "a.txt has changed");
}

TEST_CASE("a mean does not hide a run that was out of bounds") {
  const Sandbox box;
  box.run(script("echo >>runs; echo x=$(( $(wc -l <runs) == 2 ? 90 : 0 ))",
                 "metrics: {x: 'x={}'}, measure: {repeats: 3}, expect: [{metric: x, at_most: 50}, "
                 "{metric: x, at_most: 90}, {metric: x, at_most: 20}]"));
  const Run run = box.results();
  CHECK(run.expectations.at(0).verdict == Fulfilment::not_checked);
  CHECK(run.expectations.at(1).verdict == Fulfilment::held);
  CHECK(run.expectations.at(2).verdict == Fulfilment::failed);
  CHECK_CONTAINS(box.read("out/report.md"), "gives x = 30 (the mean of runs from 0 to 90)");
}

TEST_CASE("an unexpected failure's output is shown however many rows there are") {
  const Sandbox box;
  box.run(
      script("echo row-$(({n} * 11)); exit $(({n} == 1 || {n} == 7 ? {n} : 0))",
             "params: {n: {from: 1, to: 12, step: 1}}, expect: [{where: {n: 1}, status: error}]"));
  CHECK_CONTAINS(box.read("out/report.md"), "row-77");
}

TEST_CASE("piped input and arguments reach a program untouched by any shell") {
  const Sandbox box;
  box.write_program("echo.sh", R"(read line; printf '%s|%s|%s' "$line" "$1" "$2")");
  const Ran ran = box.execute(
      {"sh", "-c", "echo 2 3 | \"$0\" run echo.sh --out out -- --force '$(id) {n}'", box.program});
  CHECK(ran.code == 0);
  CHECK(box.results().results.at(0).output == "2 3|--force|$(id) {n}");
  CHECK(box.culab({"compare", "out", "out", "--out", "compared"}).code == 0);
}

TEST_CASE("a flood of output is shortened but its figures are read") {
  const Sandbox box;
  const std::string flood = "yes noise | head -n 1000000";
  CHECK(box.run(script(flood + "; echo x=7; " + flood, "metrics: {x: 'x={}'}")).code == 0);
  CHECK(box.results().results.at(0).metrics.at("x") == 7);
  CHECK(box.read("out/report.md").size() < 4000);
}

TEST_CASE("a program runs once if asked") {
  const Sandbox box;
  CHECK(box.run(script("echo ran >>runs", "measure: {repeats: 3}"), {"--once"}).code == 0);
  CHECK(box.read("runs") == "ran\n");
}

TEST_CASE("under a profiler a program has no time limit") {
  CHECK(Sandbox().run(script("sleep 0.3", "timeout: 50ms"), {"--profile"}).code == 0);
}

TEST_CASE("a clock may be asked for the time zone alone") {
  const Sandbox box;
  box.write("zone.c",
            "#include <sys/time.h>\nint main(void) {\n  struct timezone zone;\n"
            "  struct timeval* volatile none = 0;\n  return gettimeofday(none, &zone);\n}\n");
  CHECK(box.culab({"run", "zone.c"}).code == 0);
}

TEST_CASE("a program may mention culab's folder") {
  const Sandbox box;
  box.write("a.cu", "// Kept in ~/culab/demo\nint main() {}\n");
  box.write("b.cu", "#include <culab/plugin.cuh>\n// It has no main() of its own.\n");
  CHECK(is_program_file(box / "a.cu"));
  CHECK_FALSE(is_program_file(box / "b.cu"));
}

TEST_CASE("a source from Visual Studio compiles and one that needs Windows says so") {
  const Sandbox box;
  box.write("saved.cu",
            "\xEF\xBB\xBF// \xD6\xD0\xCE\xC4\r\n#include <stdio.h>\r\nint main() {\r\n"
            "  int n; printf(\"%d\", &n); // \xD6\xD0\r\n  getchar();\r\n}\r\n");
  CHECK(box.culab({"run", "saved.cu", "--out", "out"}).code == (has_gpu() ? 0 : 3));
  const Finding finding = box.results().results.at(0).findings.at(0);
  CHECK(finding.kind == FindingKind::compiler_warning);
  CHECK(finding.line == 4);

  box.write("needs.cu", "#include <Windows.h>\nint main() {}\n");
  const Ran refused = box.culab({"run", "needs.cu"});
  CHECK(refused.code == 2);
  CHECK_CONTAINS(refused.text, "which only Windows has");
}

TEST_CASE("mistakes in a program's experiment name their line and remedy") {
  for (const auto& [keys, text] :
       {words("params: {n: 1}", "'n' is never passed to the program"),
        words("args: -n 5", "a list with an item for each argument"),
        words("args: [{n}]", "put it in quotes"), words("metrics: {ms: took}", "needs one {}"),
        words("metrics: {time: '{}'}", "call this one"),
        words("build: {defines: [N]}", "which is not in 'params'"),
        words("params: {label: a}, args: ['{label}']", "cannot be a parameter"),
        words("stdin: a, stdin_file: b", "not both")}) {
    const std::string said =
        mistakes_in(fmt::format("experiments:\n  - {{program: a.cu, {}}}", keys));
    CHECK_CONTAINS(said, text);
    CHECK_CONTAINS(said, ":2:");
  }
}

TEST_CASE("trace.json has a complete event for each span") {
  const Run run = load_results(source_folder / "reports/examples/programs");
  std::size_t spans = 0;
  for (const Result& result : run.results)
    spans += result.program->trace.value().timeline.spans.size();
  const auto document = nlohmann::json::parse(format_trace_events(run));
  for (const auto& event : document.at("traceEvents")) {
    if (event.at("ph") == "X" && event.at("dur") >= 0 && event.at("ts") >= 0) --spans;
  }
  CHECK(spans == 0);
}
