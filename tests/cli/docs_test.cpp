// The docs' examples and the JSON Schema are true of the product.

#include <algorithm>
#include <nlohmann/json.hpp>
#include <regex>

#include "base/system.hpp"
#include "report/markdown.hpp"
#include "support/samples.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

/// A fenced block. After its language may come a file's name, or a word for these tests.
struct Block {
  std::string language, argument, text;
};

std::vector<Block> blocks_in(const os::Path& page) {
  std::vector<Block> blocks;
  bool inside = false;
  for (const std::string& line : split(os::read_file(source_folder / page), '\n')) {
    if (!line.starts_with("```")) {
      if (inside) blocks.back().text += line + '\n';
      continue;
    }
    inside = !inside;
    Strings info = split(line.substr(3), ' ');
    info.resize(2);
    if (inside) blocks.push_back({info[0], info[1], ""});
  }
  return blocks;
}

/// Saves the files of a guide and runs its commands, in an empty folder. Gives what they printed.
std::string follow_guide(const std::string& name) {
  Sandbox box;
  box.environment.push_back("PATH=" + (build_folder / "bin").string() + ":" +
                            os::environment("PATH"));
  std::string said;
  for (const Block& block : blocks_in("docs/guides/" + name + ".md")) {
    if (contains(block.argument, ".")) box.write(block.argument, block.text);
    if (block.language != "sh" || (block.argument == "needs-gpu" && !has_gpu())) continue;
    const Ran ran = box.execute({"sh", "-e", "-c", block.text});
    INFO(block.text << ran.text);
    if (block.argument == "may-fail") {
      REQUIRE((ran.code == 0 || ran.code == 1));
    } else if (block.argument == "finds-a-fault") {
      REQUIRE(ran.code == (has_gpu() ? 1 : 3));
    } else {
      REQUIRE(ran.code == 0);
    }
    said += ran.text;
  }
  return said;
}

Strings anchors_in(const os::Path& page) {
  markdown::Anchors anchors;
  Strings names;
  for (const std::string& line : split(os::read_file(page), '\n')) {
    if (line.starts_with('#')) names.push_back(anchors.next(line.substr(line.find(' ') + 1)));
  }
  return names;
}

/// The parser lists the choices when it meets a word that it does not know.
Strings choices_in(const std::string& config) {
  const std::string message = split(mistakes_in(config), '\n').at(0);
  Strings choices = split(split(message.substr(message.rfind(':') + 1), '.').at(0), ',');
  for (std::string& choice : choices) choice = trimmed(choice);
  std::ranges::sort(choices);
  return choices;
}

const os::Path schema_file = source_folder / "configs/config.schema.json";

}  // namespace

TEST_CASE("the guide to checking a program works as typed") {
  const std::string said = follow_guide("check-a-program");
  if (!has_gpu()) return;
  CHECK_CONTAINS(said, "transpose.cu:6: error");
  CHECK_CONTAINS(said, "transpose.cu:19: warning");
}

TEST_CASE("the guide to judging an edit works as typed") {
  need_gpu();
  const std::string said = follow_guide("judge-an-edit");
  CHECK_CONTAINS(said, "gives the same output as app");
  CHECK_CONTAINS(said, "Tuned, edited does best with");
}

TEST_CASE("the guide to comparing kernels in C++ works as typed") {
  const std::string said = follow_guide("compare-in-cpp");
  if (has_gpu()) CHECK_CONTAINS(said, "uncoalesced stores (32 sectors each)");
}

TEST_CASE("the guide to comparing kernels in Python works as typed") {
  need_python({"torch"});
  const std::string said = follow_guide("compare-in-python");
  const std::size_t first_end = said.find("Report: ");
  CHECK_CONTAINS(said.substr(0, first_end), "large values");
  CHECK_FALSE(contains(said.substr(first_end), "large values"));
}

TEST_CASE("the guide to tuning works as typed") {
  const std::string said = follow_guide("tune");
  CHECK_CONTAINS(said, "19 candidates");
  if (has_gpu()) CHECK_CONTAINS(said, "Tuned, gpu does best with");
}

TEST_CASE("the guide to sharing works as typed") {
  CHECK_CONTAINS(follow_guide("share"), "both/report.md");
}

TEST_CASE("the guide to gating a pull request works as typed") {
  need_gpu();
  CHECK_CONTAINS(follow_guide("gate-a-pull-request"), "No regression");
}

TEST_CASE("each link in the manual leads to a file, and to a heading that it has") {
  std::vector<os::Path> pages{source_folder / "README.md", source_folder / "CHANGELOG.md"};
  for (const auto& entry : std::filesystem::recursive_directory_iterator(source_folder / "docs")) {
    if (entry.path().extension() == ".md") pages.push_back(entry.path());
  }
  const std::regex link(R"(\]\(([\w./-]*)(?:#([\w-]+))?\))");
  for (const os::Path& page : pages) {
    const std::string text = os::read_file(page);
    for (std::sregex_iterator found(text.begin(), text.end(), link), end; found != end; ++found) {
      INFO(page << ": " << found->str());
      const os::Path target = found->length(1) > 0 ? page.parent_path() / found->str(1) : page;
      REQUIRE(exists(target));
      if (found->length(2) > 0) CHECK(has(anchors_in(target), found->str(2)));
    }
  }
}

TEST_CASE("the examples in the docs compile and check") {
  const Sandbox box;
  int examples = 0;
  for (const char* page : {"README.md", "docs/sdk.md", "docs/config.md", "docs/clusters.md",
                           "docs/explain.md", "docs/tuning.md", "docs/reports.md"}) {
    for (const Block& block : blocks_in(page)) {
      if (block.language != "yaml" && block.language != "cpp") continue;
      const std::string file = !block.argument.empty()   ? block.argument
                               : block.language == "cpp" ? "example.cu"
                                                         : "example.yaml";
      box.write(file, block.text);
      if (file.ends_with(".cuh")) continue;
      INFO(page << '\n' << block.text);
      CHECK_CONTAINS(box.culab({"check", file}).text, "Valid: ");
      ++examples;
    }
  }
  CHECK(examples >= 6);
}

TEST_CASE("the examples in the reference page for Python load") {
  need_python({"numpy", "torch"});
  const Sandbox box;
  int examples = 0;
  std::vector<Block> blocks = blocks_in("docs/python.md");
  std::erase_if(blocks, [](const Block& block) { return block.argument.empty(); });
  for (const Block& block : blocks) box.write(block.argument, block.text);
  for (const Block& block : blocks) {
    if (block.language == "cpp") continue;
    INFO(block.text);
    CHECK_CONTAINS(box.culab({"check", block.argument}).text, "Valid: ");
    ++examples;
  }
  CHECK(examples >= 2);
}

TEST_CASE("the schema has the parser's keys and words") {
  const auto schema = nlohmann::json::parse(os::read_file(schema_file));
  const std::vector<std::pair<std::string, std::string>> places{
      {"/properties", "{?: 1}"},
      {"/definitions/slurm/properties", "{experiments: [{plugin: demo}], slurm: {?: 1}}"},
      {"/definitions/experiment/properties", experiment("demo", "?: 1")},
      {"/definitions/build/properties", experiment("x.cu", "build: {?: 1}")},
      {"/definitions/range/properties", experiment("demo", "params: {n: {?: 1}}")},
      {"/definitions/measure/properties", experiment("demo", "measure: {?: 1}")},
      {"/definitions/chart/properties", experiment("demo", "charts: {?: 1}")},
      {"/definitions/chart/properties/kind/enum", experiment("demo", "charts: {kind: ?}")},
      {"/definitions/tune/properties", experiment("demo", "tune: {?: 1}")},
      {"/definitions/expectation/properties", experiment("demo", "expect: {?: 1}")},
      {"/definitions/acceptance/properties", experiment("demo", "accept: {?: 1}")},
      {"/definitions/measure/properties/timer/enum", experiment("demo", "measure: {timer: ?}")},
      {"/definitions/measure/properties/cache/enum", experiment("demo", "measure: {cache: ?}")},
      {"/definitions/expectation/properties/finding/enum",
       experiment("demo", "expect: {finding: ?}")},
      {"/definitions/pass/enum", experiment("demo", "sanitize: ?")},
  };
  for (auto [pointer, config] : places) {
    const auto& node = schema.at(nlohmann::json::json_pointer(pointer));
    Strings names;
    for (const auto& item : node.items())
      names.push_back(node.is_array() ? item.value().get<std::string>() : item.key());
    std::erase(names, "<<");
    std::ranges::sort(names);
    CHECK(names == choices_in(config.replace(config.find('?'), 1, "unheard_of_word")));
  }
}

TEST_CASE("a real validator and the parser agree on what is a config") {
  need_program("jsonschema");
  const Sandbox box;
  for (
      const std::string keys :
      {R"("params": {"n": [1, "1e5"], "y": {"from": 1, "to": 9, "step": 2}}, "cases": [{"on": true}], "variants": "a", "timeout": "5 µs")",
       R"("measure": {"precision": "1%", "max_time": "2min", "repeats": 3}, "sanitize": ["leaks"], "expect": [{"metric": "time", "at_most": "5us"}, {"status": "wrong"}])",
       R"("params": {"n": {"from": 1, "to": 9}})", R"("params": {"n": []})", R"("timeout": 60)",
       R"("measure": {"precision": 0.5})", R"("measure": {"repeats": 0})",
       R"("expect": [{"metric": "time"}])", R"("expect": [{"status": "skipped"}])",
       R"("expect": [{"status": "ok", "metric": "speedup", "equals": 1}])", R"("other": 1)"}) {
    const std::string config = R"({"experiments": [{"plugin": "demo", )" + keys + "}]}";
    box.write("c.json", config);
    INFO(config);
    CHECK((box.execute({"jsonschema", "-i", "c.json", schema_file}).code == 0) ==
          mistakes_in(config).empty());
  }
}
