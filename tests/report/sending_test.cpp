// What makes a report fit to send: its length, and its sources.

#include <nlohmann/json.hpp>

#include <fstream>

#include "judge/judge.hpp"
#include "report/report.hpp"
#include "support/samples.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

Files files_of(Run run) {
  judge(run);
  return render_report(run);
}

Run long_run() {
  return run_of(experiment("demo", "variants: a, params: {n: {from: 1, to: 3000, step: 1}}"));
}

}  // namespace

TEST_CASE("a table that is cut starts with its failures, and notes are bounded") {
  Run run = long_run();
  fail(run.results.back(), Symptom::failed_check, "Too large.");
  run.results[0].notes.assign(5000, std::string(100, 'n'));
  const std::string report = files_of(run).at("report.md");
  CHECK(report.find("| 3,000 |") < report.find("|     1 |"));
  CHECK_CONTAINS(report, "4,980 notes more");
}

TEST_CASE("a slower variant is said to be slower, and noise only where it could matter") {
  Run run = run_of(experiment("demo", "variants: [b, a, cpu]"));
  set_time(run.results[1], 270e-6, 0.3);
  for (Result& result : run.results) result.timing.value().converged = false;
  judge(run);
  CHECK_CONTAINS(render_report(run).at("report.md"), " 540× slower ± ");
  for (const Result& result : run.results) CHECK(result.findings.empty());

  set_time(run.results[1], 0.51e-6, 0.03);
  judge(run);
  CHECK(has_finding(run.results[1], FindingKind::unsteady_time));
}

TEST_CASE("a comparison is short, and is also JSON") {
  const Run before = long_run();
  Run after = before;
  set_time(after.results.back(), 2 * seconds_of(after.results.back()));
  const Files files = render_comparison(compare(before, after, 0.02));
  CHECK(files.at("report.md").size() < 10'000);
  const auto json = nlohmann::json::parse(files.at("comparison.json"));
  CHECK(json["conclusion"] == "regression");
  CHECK(json["counts"]["same"] == 2999);
  REQUIRE(json["rows"].size() == 1);
  CHECK(json["rows"][0]["params"]["n"] == 3000);
  CHECK(json["rows"][0]["ratio"]["estimate"] == 2);
}

TEST_CASE("a run records its sources' commit, and with them its folder runs elsewhere") {
  need_program("git");
  const Sandbox box;
  box.write("work/src/main.cpp",
            "#include <cstdio>\n#include \"word.h\"\nint main() { std::printf(WORD \"%c\", "
            "std::getchar()); }\n");
  box.write("work/include/word.h", "#define WORD \"first\"\n");
  box.write("work/run/input", "!");
  box.write(
      "work/run/c.yaml",
      "experiments: [{program: ../src/main.cpp, once: true, stdin_file: input, build: {flags: [-I" +
          (box / "work/include").string() + "]}}]");
  REQUIRE(box.execute({"sh", "-c",
                       "cd work && git init -q && git add . && git -c user.name=a -c "
                       "user.email=a@example.org commit -qm a"})
              .code == 0);
  REQUIRE(box.culab({"run", "work/run/c.yaml", "--out", "clean"}).code == 0);
  const BuildInfo build = box.results("clean").experiments[0].subject.build;
  CHECK(build.commit + '\n' == box.execute({"git", "-C", "work", "rev-parse", "HEAD"}).text);
  CHECK_FALSE(build.edited);

  box.write("work/include/word.h", "#define WORD \"second\"\n");
  REQUIRE(box.culab({"run", "work/run/c.yaml", "--out", "sent", "--with-source"}).code == 0);
  CHECK_CONTAINS(box.read("sent/report.md"), "with edits that were not committed");
  CHECK_CONTAINS(box.read("sent/report.md"), "culab run sources/run/config.yaml");
  box.write("mine/sources/own.cu", "");
  CHECK(box.culab({"run", "work/run/c.yaml", "--out", "mine", "--with-source", "--force"}).code ==
        2);
  remove_all(box / "work");
  REQUIRE(box.culab({"run", "sent/sources/run/config.yaml", "--out", "out"}).code == 0);
  CHECK(box.results().results.at(0).output == "second!");
  CHECK(box.results().title == "c");
}

TEST_CASE("a new copy of the sources loses no file that the user has added to it or edited") {
  const Sandbox box;
  box.write_program("app.sh", "echo first");
  box.write("inputs/words", "one");
  const std::string plain = "experiments: [{program: ./app.sh, once: true}]";
  REQUIRE(box.run("experiments: [{program: ./app.sh, once: true, stdin_file: inputs/words}]",
                  {"--with-source"})
              .code == 0);

  SECTION("an added file stays, and a copy that is no longer needed goes") {
    box.write("out/sources/data/extra.dat", "mine");
    box.write_program("app.sh", "echo second");
    REQUIRE(box.run(plain, {"--with-source"}).code == 0);
    CHECK(box.read("out/sources/data/extra.dat") == "mine");
    CHECK_CONTAINS(box.read("out/sources/app.sh"), "second");
    CHECK_FALSE(exists(box / "out/sources/inputs"));
  }
  SECTION("an edited copy that is no longer needed stays") {
    box.write("out/sources/inputs/words", "mine");
    REQUIRE(box.run(plain, {"--with-source"}).code == 0);
    CHECK(box.read("out/sources/inputs/words") == "mine");
  }
  SECTION("an edited copy is not replaced, even after it was run in place") {
    const std::string edited = GENERATE("out/sources/app.sh", "out/sources/config.yaml");
    const std::string text = box.read(edited) + "\n# Mine.\n";
    std::ofstream(box / edited) << text;  // In place, so that a script can still be run.
    const Ran in_place =
        box.culab({"run", "out/sources/config.yaml", "--with-source", "--force", "--out", "out"});
    CHECK(in_place.code == (edited.ends_with(".sh") ? 0 : 2));  // A config's copy has no comments.
    const Ran ran = box.run(plain, {"--with-source"});
    CHECK(ran.code == 2);
    CHECK_CONTAINS(ran.text, edited + " was added or edited");
    CHECK(box.read(edited) == text);
    CHECK(box.results().results.size() == 1);
  }
}

TEST_CASE("a variant that is known to be faulty is not introduced as the fastest") {
  const std::string report = os::read_file(source_folder / "reports/examples/mistakes/report.md");
  CHECK_CONTAINS(report, "`joined_stream` takes ");
  CHECK_FALSE(contains(report, "`unjoined_stream` is fastest"));
}
