#include <nlohmann/json.hpp>
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

std::string quick(const std::string& keys) {
  return experiment("misbehave", "measure: {max_time: 20ms}, " + keys);
}

}  // namespace

TEST_CASE("a run writes its files and ends with the report's path") {
  Sandbox box;
  box.environment.emplace_back("LC_ALL=de_DE.UTF-8");
  box.write("my é/中文 x.yaml",
            quick("variants: [good, also_good], expect: [{metric: answer, equals: 42}]"));
  const Ran ran = box.culab({"run", "my é/中文 x.yaml"});
  REQUIRE(ran.code == 0);
  const std::string last = split(ran.text, '\n').back();
  REQUIRE(last.starts_with("Report: reports/中文 x-"));
  const os::Path folder = os::Path(last.substr(8)).parent_path();
  for (const char* file :
       {"report.md", "results.json", "results.csv", "charts/01-time-of-each-variant.svg"})
    CHECK(exists(box / folder / file));
  const auto stored = nlohmann::json::parse(box.read(folder / "results.json"));
  CHECK(stored.at("format").get<int>() == format_version);
  CHECK(stored.at("expectations").at(0).at("verdict").get<std::string>() == "held");
  const nlohmann::json& first = stored.at("results").at(0);
  CHECK(first.at("status").get<std::string>() == "ok");
  CHECK(first.at("verified").get<bool>());
  CHECK(first.at("seconds").at("estimate").get<double>() > 0);
}

TEST_CASE("exit codes tell what happened") {
  Sandbox box;
  box.environment.emplace_back("CUDA_VISIBLE_DEVICES=");
  const Ran skipping =
      box.run(quick("variants: [good, device], expect: [{variant: device, status: ok}]"));
  CHECK(skipping.code == 0);
  CHECK_CONTAINS(skipping.text, "1 ok, 1 skipped; 1 expectation not checked");
  CHECK_CONTAINS(skipping.text, has_gpu() ? "CUDA_VISIBLE_DEVICES" : "driver");
  CHECK(box.run(quick("variants: [good, device]"), {"--strict"}).code == 3);
  CHECK(box.run(quick("variants: device")).code == 3);
  CHECK(box.run(quick("variants: good, expect: [{metric: answer, equals: 41}]")).code == 1);
  CHECK(box.run(quick("variants: crash, expect: [{status: crashed}]")).code == 0);
  for (const Strings& usage : {Strings{},
                               {"run"},
                               {"walk"},
                               {"run", "fill", "1024"},
                               {"run", "none.yaml"},
                               {"run", "fill", "--resume"},
                               {"run", "fill", "--devices", "0"},
                               {"report", "nowhere"}}) {
    CHECK(box.culab(usage).code == 2);
  }
}

TEST_CASE("a program's stray arguments and a header get their remedies") {
  const Sandbox box;
  CHECK_CONTAINS(box.culab({"run", "sum.cu", "1024"}).text, "go after --");
  CHECK_CONTAINS(box.culab({"check", "sum.cuh"}).text, "sum.cuh is a header");
}

TEST_CASE("results are never overwritten without force") {
  const Sandbox box;
  box.run(quick("variants: [good, also_good]"));
  const std::string first = box.read("out/results.json");
  CHECK(box.culab({"run", "config.yaml", "--out", "out"}).code == 2);
  CHECK(box.read("out/results.json") == first);
  box.write("out/charts/2024-sales.svg", "");
  box.run(quick("variants: good"));
  CHECK_FALSE(exists(box / "out/charts/01-time-of-each-variant.svg"));
  CHECK(exists(box / "out/charts/2024-sales.svg"));
}

TEST_CASE("no command replaces a file of the user's without force") {
  for (const std::string file : {"notes/report.md", "notes/results.csv"}) {
    const Sandbox box;
    box.run(quick("variants: good"));
    box.write(file, "mine");
    box.write("notes/saved.json", box.read("out/results.json"));
    for (const Strings& command : {Strings{"run", "config.yaml", "--out", "notes"},
                                   {"run", "config.yaml", "--out", "notes", "--resume"},
                                   {"report", "out", "--out", "notes"},
                                   {"report", "notes/saved.json"},
                                   {"merge", "out", "--out", "notes"}}) {
      CHECK_CONTAINS(box.culab(command).text, file + " is there already");
      CHECK(box.read(file) == "mine");
    }
  }
}

TEST_CASE("check lists the cases and runs nothing") {
  const Sandbox box;
  box.write("c.yaml",
            quick("name: one, params: {n: [1, 2e3]}") + "  - {plugin: nowhere, name: two}\n");
  const Ran ran = box.culab({"check", "c.yaml", "--only", "one"});
  CHECK(ran.code == 0);
  CHECK_CONTAINS(ran.text, "n = 2,000");
  CHECK(box.read("log").empty());
  CHECK_CONTAINS(box.culab({"check", "c.yaml"}).text, "c.yaml:3: there is no plugin 'nowhere'");
  CHECK_CONTAINS(box.culab({"check", "c.yaml", "--only", "onee"}).text, "did you mean 'one'");
}

TEST_CASE("check names programs as they are listed and shows an empty value") {
  const Sandbox box;
  for (const char* name : {"old", "new"}) box.write_program(name, "true");
  box.write("c.yaml", "experiments: [{name: both, program: [./old, ./new]}, {plugin: softmax}]");
  const std::string said = box.culab({"check", "c.yaml"}).text;
  CHECK_CONTAINS(said, "both: 1 case of old and new\n");
  CHECK_CONTAINS(said, "logits = \"\"");
}

TEST_CASE("report draws the same again from the results alone") {
  Sandbox box;
  box.run(quick("variants: [good, nan, also_good], params: {n: [1, 10, 100]}"));
  box.environment.clear();
  REQUIRE(box.culab({"report", "out/results.json", "--out", "again"}).code == 0);
  for (const std::string file : {"report.md", "results.csv"})
    CHECK(box.read("again/" + file) == box.read("out/" + file));
  for (const char* own : {"out", "out/results.json"}) CHECK(box.culab({"report", own}).code == 0);
  box.write("out/results.json", "{\"format\": 9}");
  CHECK_CONTAINS(box.culab({"report", "out"}).text,
                 "out/results.json is damaged or not for this culab: it has format 9");
}

TEST_CASE("results hold no home path") {
  Sandbox box;
  box.environment.push_back("HOME=" + (box / "home").string());
  box.write("home/p.so", os::read_file(fixture_plugins / "misbehave.so"));
  REQUIRE(box.run(experiment(box / "home/p.so", "variants: good, params: {timed: false}")).code ==
          0);
  CHECK_CONTAINS(box.read("out/report.md"), "~/p.so");
  CHECK_FALSE(contains(box.read("out/results.json"), (box / "home").string()));
  CHECK(box.run(box.results().config).code == 0);
}

TEST_CASE("compare exits with 1 on a case that newly fails") {
  const Sandbox box;
  const auto run_as = [&](const std::string& out, const std::string& variants) {
    box.run(quick("variants: " + variants));
    std::filesystem::rename(box / "out", box / out);
  };
  run_as("old", "[good, idle]");
  run_as("apart", "also_good");
  std::string json = box.read("old/results.json");
  box.write("passing/results.json", json.replace(json.find("\"wrong\""), 7, "\"ok\""));

  CHECK(box.culab({"compare", "old", "old", "--out", "same"}).code == 0);
  CHECK(exists(box / "same/charts/01-change-in-time.svg"));
  CHECK(box.culab({"compare", "passing", "old", "--out", "worse"}).code == 1);
  CHECK_CONTAINS(box.read("worse/report.md"), "**newly fails**");
  CHECK(box.culab({"compare", "old", "apart", "--out", "none"}).code == 3);
  CHECK_CONTAINS(box.read("none/report.md"), "Nothing was compared");
  CHECK(box.culab({"compare", "old", "old", "--threshold", "2"}).code == 2);
  CHECK(box.culab({"compare", "old", "old", "--out", "old", "--force"}).code == 2);
  CHECK(box.culab({"report", "apart", "--out", "old", "--force"}).code == 2);

  box.write("cut/results.json",
            json.replace(json.find("\"partial\": false"), 16, "\"partial\": true"));
  CHECK(box.culab({"compare", "old", "cut", "--out", "unsure"}).code == 3);
  CHECK_CONTAINS(box.read("unsure/report.md"), "Not all was compared");
}

TEST_CASE("a new experiment runs at once") {
  const Sandbox box;
  REQUIRE(box.culab({"new", "my-test"}).code == 0);
  CHECK(box.culab({"run", "my-test/my-test.yaml", "--out", "out", "--set", "elements=1001"}).code ==
        0);
  const Run run = box.results();
  CHECK(row(run, "cpu").verified);
  CHECK(row(run, "gpu").verified == has_gpu());
  CHECK(box.culab({"new", "my-test"}).code == 2);
  CHECK(box.culab({"new", "a\"b"}).code == 2);
}

TEST_CASE("doctor tells a missing driver from an old one") {
  Sandbox box;
  box.environment.emplace_back("CUDA_VISIBLE_DEVICES=");
  const Ran hidden = box.culab({"doctor"});
  CHECK(hidden.code == 1);
  CHECK_CONTAINS(hidden.text, has_gpu() ? "No GPU is visible" : "FAIL");
  CHECK_CONTAINS(hidden.text, "built a plugin with nvcc");
  if (!has_gpu() && !exists(os::Path("/dev/nvidiactl")))
    CHECK_CONTAINS(hidden.text, "No NVIDIA driver is installed");

  box.environment.push_back("LD_LIBRARY_PATH=" + (fixture_plugins / "old_driver").string());
  CHECK_CONTAINS(box.culab({"doctor"}).text, "too old: it supports CUDA 11.4");
}

TEST_CASE("every shipped config is valid and the tour runs") {
  const Sandbox box;
  for (const char* folder : {"configs", "tests/benchmarks"}) {
    for (const auto& entry : std::filesystem::directory_iterator(source_folder / folder)) {
      const bool can_load = entry.path().stem() != "rmsnorm" || has_python({"torch", "triton"});
      if (entry.path().extension() == ".yaml" && can_load)
        CHECK_CONTAINS(box.culab({"check", entry.path()}).text, "Valid: ");
    }
  }
  CHECK(box.culab({"run", source_folder / "configs/tour.yaml", "--out", "out"}).code == 0);
  const Run run = box.results();
  CHECK(row(run, "host_memcpy").verified);
  CHECK(row(run, "cpu").verified);
}

TEST_CASE("a slip on the command line gets its remedy") {
  const Sandbox box;
  box.write("app.cu", "");
  CHECK_CONTAINS(box.culab({"run", "fill", "--explian"}).text, "did you mean '--explain'");
  CHECK_CONTAINS(box.culab({"run", "fill", "--set", "elements", "100"}).text, "--set elements=100");
  CHECK_CONTAINS(box.culab({"app.cu"}).text, "culab run app.cu");
}
