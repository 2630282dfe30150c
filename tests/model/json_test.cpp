#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "base/error.hpp"
#include "model/json.hpp"
#include "support/samples.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

std::string refusal(const std::string& json) {
  try {
    parse_results(json);
    return "";
  } catch (const UsageError& error) {
    return error.what();
  }
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

}  // namespace

TEST_CASE("results survive the round trip") {
  std::mt19937_64 random(2);
  const Strings texts{"", "plain", "中文 \"quoted\" \\ \n\t\x1b", "]}"};
  const auto text = [&] { return texts[random() % texts.size()]; };
  for (int i = 0; i < 100; ++i) {
    Run run =
        run_of(fmt::format("experiments: [{{plugin: demo, params: {{n: [{}, 2], x: {}, on: true}}, "
                           "expect: [{{metric: time, at_most: 0s}}]}}]",
                           random() >> 1, random() % 3));
    run.title = text();
    for (Result& result : run.results) {
      result.metrics["leaked"] =
          random() % 4 == 0 ? NAN : std::ldexp(static_cast<double>(random()), -40);
      result.notes = {text()};
      result.tables = {{text(), {{text()}, {text()}}}};
      result.diagnoses = {
          {SanitizerTool::leaks, {{text(), text(), text(), text(), 1 + random() % 9}}}};
      result.not_checked = {{text(), text(), text()}};
    }
    const std::string json = format_results(run);
    const Run back = parse_results(json);
    REQUIRE(format_results(back) == json);
    REQUIRE(back.title == run.title);
    REQUIRE(back.results[0].params == run.results[0].params);
    REQUIRE(seconds_of(back.results[0]) == seconds_of(run.results[0]));
    REQUIRE(back.results[1].notes == run.results[1].notes);
    REQUIRE(back.experiments[0].expect[0].at_most == 0.0);
  }
}

TEST_CASE("damaged or newer results are refused") {
  const std::string good = format_results(run_of("experiments: [{plugin: demo}]"));
  REQUIRE(refusal(good).empty());
  CHECK_CONTAINS(refusal(replaced(good, "\"format\": 2", "\"format\": 3")), "upgrade culab");
  CHECK_CONTAINS(refusal(good.substr(0, good.size() / 2)), "parse error");
  CHECK_CONTAINS(refusal(replaced(good, "\"status\":\"ok\"", "\"status\":\"fine\"")), "'fine'");
  CHECK_CONTAINS(refusal(replaced(good, "\"case\":0", "\"case\":-1")), "whole number");
  CHECK_CONTAINS(refusal(replaced(good, "\"case\":0", "\"case\":7")), "of no case");
  CHECK_CONTAINS(refusal(replaced(good, "\"estimate\":", "\"estimate\":-")), "not valid");
  CHECK_CONTAINS(refusal("{}"), "'format'");
  CHECK_CONTAINS(refusal(std::string(100'000, '[')), "nested");
}

TEST_CASE("results that lost a row are partial and those that repeat one are refused") {
  Run run = run_of("experiments: [{plugin: demo}]");
  CHECK_FALSE(parse_results(format_results(run)).partial);
  run.results.pop_back();
  CHECK(parse_results(format_results(run)).partial);
  run.results.push_back(run.results[0]);
  CHECK_CONTAINS(refusal(format_results(run)), "is there twice");
}
