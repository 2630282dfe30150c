#include <fmt/format.h>

#include <boost/locale/encoding_utf.hpp>
#include <random>
#include <set>

#include "support/samples.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

/// The lines start at line 3.
std::string with(const std::string& lines) {
  std::string config = "experiments:\n  - plugin: demo\n";
  for (const std::string& line : split(lines, '\n')) config += "    " + line + "\n";
  return config;
}

std::string values_of(const std::string& name, const std::string& config, const Strings& set = {}) {
  const Step step = plan_of(config, set).steps.at(0);
  Strings values;
  for (std::size_t i = 0; i < step.experiment.cases; ++i) {
    const Params params = step.sweep.at(i);
    values.push_back(plain_value(find_named(params, name)->value));
  }
  return join(values, " ");
}

std::string utf16(const std::string& text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : u'\uFEFF' + boost::locale::conv::utf_to_utf<char16_t>(text)) {
    for (const int shift : {big_endian ? 8 : 0, big_endian ? 0 : 8})
      bytes += static_cast<char>(unit >> shift);
  }
  return bytes;
}

}  // namespace

TEST_CASE("lists and ranges and cases multiply") {
  CHECK(values_of("n", with("params: {n: {from: 1e3, to: 2e5, times: 10}}")) ==
        "1000 10000 100000");
  CHECK(values_of("n", with("params: {n: {from: 5, to: -2, step: -3}}")) == "5 2 -1");
  CHECK(values_of("n", with("params: {n: {from: 1024, to: 32, times: 0.5}}")) ==
        values_of("n", with("params: {n: [1024, 512, 256, 128, 64, 32]}")));
  CHECK(values_of("n", with("params: {n: {from: 2^61, to: 9223372036854775807, times: 2}}")) ==
        "2305843009213693952 4611686018427387904");
  CHECK(values_of("x", with("params: {x: {from: -0.3, to: 0.3, step: 0.1}}")) ==
        "-0.3 -0.2 -0.1 0 0.1 0.2 0.3");
  CHECK(values_of("x", with("params: {x: {from: 1, to: 0.001, times: 0.1}}")) ==
        "1 0.1 0.01 0.001");
  CHECK(values_of("n", with("params: {n: [64,128,256]}")) == "64 128 256");
  CHECK(values_of("n", with("params: {n: [1,2, 3]}")) == "1 2 3");
  CHECK(values_of("x", with("params: {x: [0,5]}")) == "0 5");
  const std::string both = with("params: {y: [1, 2]}\ncases: [{n: 7, on: yes}, {n: 8}]");
  CHECK(values_of("n", both) == "7 7 8 8");
  CHECK(values_of("y", both) == "1 2 1 2");
  CHECK(values_of("on", both) == "true true false false");
}

TEST_CASE("a sweep has every combination once") {
  std::mt19937 random(3);
  for (int i = 0; i < 200; ++i) {
    const std::size_t step = 1 + random() % 7, span = random() % 40, doublings = random() % 6,
                      rows = 1 + random() % 2;
    const Step planned =
        plan_of(with(fmt::format("params: {{n: {{from: -5, to: {}, step: {}}}, size: {{from: 3, "
                                 "to: {}, times: 2}}}}\ncases: {}",
                                 static_cast<int>(span) - 5, step, (3U << doublings) + random() % 3,
                                 rows == 1 ? "[{y: 4}]" : "[{y: 4}, {y: 5}]")))
            .steps.at(0);
    std::set<std::string> seen;
    for (std::size_t index = 0; index < planned.experiment.cases; ++index)
      seen.insert(describe_params(planned.experiment.subject, planned.sweep.at(index)));
    REQUIRE(planned.experiment.cases == (span / step + 1) * (doublings + 1) * rows);
    REQUIRE(seen.size() == planned.experiment.cases);
  }
}

TEST_CASE("set replaces a parameter wherever the config gives it") {
  CHECK(values_of("n", with("params: {n: [1, 2]}"), {"n=1e3"}) == "1000");
  CHECK(values_of("n", with("cases: [{n: 1}, {n: 2}]"), {"n=[5, 6]"}) == "5 6");
  CHECK(mistakes_in(with("expect: [{where: {n: 1}, status: ok}]"), {"n=2"}).empty());
  CHECK_CONTAINS(mistakes_in(with(""), {"sise=1"}), "did you mean 'size'");
  CHECK_CONTAINS(mistakes_in(with(""), {"n=1,2"}), "lists go in [ ]");
  CHECK_CONTAINS(mistakes_in(with(""), {"n"}), "PARAM=VALUE");
  CHECK_CONTAINS(mistakes_in(with(""), {"n=1", "n=2"}), "twice");
}

TEST_CASE("YAML does not guess at types") {
  CHECK(values_of("n", with("params: {n: 010, y: 2}")) == "10");
  CHECK(values_of("mode", with("params: {mode: [no, on, 快]}")) == "no on 快");
  CHECK(plan_of("title: no\n" + with("")).title == "no");
}

TEST_CASE("anchors and merges work") {
  const Plan plan = plan_of(R"(
defaults: &base {plugin: demo, timeout: 5s, params: {n: 3}}
x-more: &more {timeout: 9s, baseline: b}
experiments:
  - {<<: [*base, *more]}
  - {timeout: 7s, <<: *base}
)");
  CHECK(plan.steps.at(0).experiment.timeout == 5);
  CHECK(plan.steps.at(0).experiment.baseline == "b");
  CHECK(plan.steps.at(1).experiment.timeout == 7);
  CHECK(plan.steps.at(1).experiment.name == "demo-2");
}

TEST_CASE("a config means the same however it was saved") {
  const std::string clean = "title: 上三 é 🙂\ndescription: |\n  One\n\n  two: \"2\"\n" +
                            with("params: {mode: 快}\nquestion: 'Why? '\nmeasure: {max_time: 5µs}");
  std::string crlf;
  for (const char letter : clean) crlf += letter == '\n' ? "\r\n" : std::string(1, letter);
  const Plan wanted = plan_of(clean);
  REQUIRE(wanted.title == "上三 é 🙂");
  for (const std::string& saved :
       {"\xEF\xBB\xBF" + clean, crlf, utf16(crlf, false), utf16(clean, true),
        "---\n" + clean + "...\n", clean + "---\n", trimmed(clean), wanted.config}) {
    const Plan plan = plan_of(saved);
    CHECK(plan.config == wanted.config);
    CHECK(plan.description == "One\n\ntwo: \"2\"");
  }
}

TEST_CASE("the stored config reads back the same, whatever letter a text or key holds") {
  for (int letter = 0; letter < 256; ++letter) {
    CAPTURE(letter);
    const Plan plan =
        plan_of(fmt::format("title: \"a\\x{0:02X}b\"\n\"x-\\x{0:02X}b\": 1\n", letter) + with(""));
    const Plan again = plan_of(plan.config);
    CHECK(again.title == plan.title);
    CHECK(again.config == plan.config);
  }
}

TEST_CASE("each mistake names its line and cause") {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {with("params: {n: 1}\nparams: {n: 2}"), "c.yaml:4: 'params' is given twice"},
      {with("") + "---\ntitle: x\n", "c.yaml:4: this is outside the first YAML document"},
      {with("params: {n: [1,000, 2,000]}"), "c.yaml:3: in '1,000', a comma starts a new item"},
      {with("params: {n: [100,000]}"), "in '100,000'"},
      {with("params: {n: [16,777,216]}"), "in '16,777,216'"},
      {with("params: {n: [262,144]}"), "in '262,144'"},
      {with("params: {x: [0,5, 1,5]}"), "in '0,5', a comma starts a new item; write 1_000 and 0.5"},
      {with("") + "expect: &e [{status: ok}]\n",
       "c.yaml:3: 'expect' is not a key of a config, and no alias"},
      {with("timeout: &t 5s") + "timeout: *t\n", "c.yaml:4: 'timeout' is not a key of a config"},
      {with("params: {n: [1,500, 2,500]}"), "c.yaml:3: in '1,500'"},
      {with("params: {n: 1,000}"), "write thousands as 1_000"},
      {with("params:\n  n：5"), "full-width colon"},
      {"title：x\n" + with(""), "c.yaml:1: 'title：x' is not a key (it has a full-width colon"},
      {with("params: {n: [1，2]}"), "full-width comma"},
      {with("params:\n\u3000n: 5"), "full-width space"},
      {"title:\u00A0x\n" + with(""), "c.yaml:1: 'title:\u00A0x' needs a plain space"},
      {with("timeout:\u30005s\nname: x"), "full-width space"},
      {with("params:\n  n:\u00A05"), "no-break space"},
      {"title: \xD6\xD0\xCE\xC4\n" + with(""), "c.yaml:1: this is not UTF-8"},
      {"# Note\rexperiments:\r  - plugin: demo\r", "c.yaml:1: this line ends in a lone CR"},
      {with("# Note\rtimeout: 5s"), "c.yaml:3: this line ends in a lone CR"},
      {with("question: \"Why\ntimeout: 5s"), "c.yaml:3: the quote that opens here"},
      {utf16(with("question: \"Why\ntimeout: 5s"), false), "c.yaml:3: the quote that opens here"},
      {"title: \"x\n" + with("question: \"y\""), "c.yaml:1: the quote that opens here"},
      {with("params:\n  n:\n  y: 2"), "c.yaml:4: 'n' is empty"},
      {"experiments:\n\t- plugin: demo\n", "c.yaml:2: this line is indented with a tab"},
      {"", "c.yaml:1: the config is empty"},
      {",", "c.yaml:1: the config is empty"},
      {with("varaints: [a]"),
       "c.yaml:3: 'varaints' is not a key of an experiment; did you mean 'variants'?"},
      {with("params: {sise: 1}"), "did you mean 'size'?"},
      {with("variants: [cpuu]"), "did you mean 'cpu'?"},
      {with("variants: [a]\nbaseline: b"), "c.yaml:4: the baseline 'b' is not among 'variants'"},
      {with("params: {n: 1.5}"), "must be a whole number"},
      {with("params: {n: 1.000}"), "could mean thousands"},
      {with("params: {n:1}"), "space after the colon"},
      {with("n: 1"), "go under 'params'"},
      {with("variants: a, b"), "a list goes in [ ]"},
      {with("expect: [{metric: speedup, at_least: 5, at_most: 2}]"), "can never hold"},
      {with("params: {n: 2^63}"), "below 2^63"},
      {with("params: {y: 101}"), "must be at most 100"},
      {with("params: {n: {from: 1, to: 9, times: 1}}"), "never gets"},
      {with("params: {n: {from: 1, to: 9, times: 0.5}}"), "never gets"},
      {with("params: {n: {from: 9, to: 1, times: 0.3}}"), "the reciprocal of one"},
      {with("params: {n: {from: 0, to: 9, times: 2}}"), "never gets"},
      {with("params: {n: {from: 1, to: 9, step: -1}}"), "never gets"},
      {with("params: {x: {from: 1, to: 9, step: 0}}"), "never gets"},
      {with("timeout: 60"), "a time with its unit"},
      {with("params: {n: [1, 2]}\ncases: [{n: 3}]"), "c.yaml:4: 'n' is swept"},
      {with("expect: [{where: {n: 5}, status: ok}]"), "no case has n = 5"},
      {with("expect: [{metric: time}]"), "needs either"},
      {with("expect: [{metric: time, at_most: 4GB/s}]"), "a time with its unit"},
      {with("build: {flags: -G}"), "only for a plugin given as a .cu"},
      {"a: &a [*a]\n", "inside its own anchor"},
  };
  for (const auto& [config, message] : mistakes) CHECK_CONTAINS(mistakes_in(config), message);
}

TEST_CASE("all mistakes are reported at once") {
  const std::string config =
      "titel: x\n" + with("params: {n: 1.5, q: 1}\ntimeout: soon") + "  - plugin: other\n";
  const Strings lines = split(mistakes_in(config), '\n');
  REQUIRE(lines.size() == 5);
  CHECK(lines[0].starts_with("c.yaml:1:"));
  CHECK(lines[4].starts_with("c.yaml:6:"));
}

TEST_CASE("input past a limit is refused") {
  std::string bomb = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n";
  for (int i = 1; i < 30; ++i)
    bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}, *a{1}]\n", i, i - 1);
  CHECK_CONTAINS(mistakes_in(bomb), "aliases expanded");
  CHECK_CONTAINS(mistakes_in("a: " + std::string(1000, '[') + std::string(1000, ']')),
                 "limit of 32 levels");
  CHECK_CONTAINS(mistakes_in(std::string(300'000, '#')), "limit of 256 KiB");
  CHECK_CONTAINS(
      mistakes_in(
          with("params: {n: {from: 1, to: 1e6, step: 1}, size: {from: 1, to: 1e6, step: 1}}")),
      "1,000,000,000,000 cases");
  CHECK_CONTAINS(mistakes_in(with("params: {n: {from: -2^63, to: 2^62, step: 1}}")),
                 "past its limit");
}

TEST_CASE("the slurm block becomes arguments") {
  const Plan plan =
      plan_of(with("") + "slurm: {shards: 3, partition: 'a b', time: 90s, options: [--mem=8G]}\n");
  CHECK(plan.slurm.shards == 3);
  CHECK(plan.slurm.options == Strings{"--partition=a b", "--time=2", "--gres=gpu:1", "--mem=8G"});
  CHECK(plan_of(with("variants: cpu") + "slurm: {shards: 1}\n").slurm.options.empty());
}

TEST_CASE("a plain list is read as one however its commas are spaced") {
  for (const std::string list :
       {"n: [64,128, 256]", "n: [64, 128,256]", "n: [256,128, 64]", "n: [100,200, 300]",
        "n: [0,100, 200]", "n: [1,128, 32]", "n: [96,192, 1e3]", "x: [64,128, 256]"}) {
    INFO(list);
    CHECK(plan_of(experiment("demo", "params: {" + list + "}")).steps.at(0).experiment.cases == 3);
  }
  for (const std::string list :
       {"[500, 1,500]", "[1,500, 2000]", "[32,768, 1e6]", "[250,500, 125,750]"})
    CHECK_CONTAINS(mistakes_in(experiment("demo", "params: {n: " + list + "}")), "a comma starts");
}
