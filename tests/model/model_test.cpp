#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "model/error.hpp"
#include "model/json.hpp"
#include "support/samples.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

std::int64_t whole(std::string_view text, Unit unit = Unit::none) {
  return parse_number(text, unit).whole.value_or(-1);
}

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

TEST_CASE("numbers mean what they say") {
  for (const char* text :
       {"100000", "100_000", "1e5", "1E+5", "0.1e6", "10^5", "+100000.0", "0x186A0"})
    CHECK(whole(text) == 100'000);
  CHECK(whole("010") == 10);
  CHECK(whole("2^20") == 1 << 20);
  CHECK(whole("9_007_199_254_740_993") == 9'007'199'254'740'993);
  CHECK(whole("9.223372036854775807e18") == INT64_MAX);
  CHECK(whole("-2^63") == INT64_MIN);
  for (const char* text : {"64MiB", "64 MiB", "64\u00A0MiB", "0.0625GiB", "2^16KiB"})
    CHECK(whole(text, Unit::bytes) == 64 << 20);
  CHECK(whole("64MB", Unit::bytes) == 64'000'000);
  for (const char* text : {"5us", "5 \u00B5s", "5\u03BCs", "5000ns", "0.005ms"})
    CHECK(parse_number(text, Unit::seconds).real == 5e-6);
  CHECK(parse_number("40GB/s", Unit::bytes_per_second).real == 40e9);
  CHECK(parse_number("0.5%", Unit::percent).real == 0.005);
  for (const char* text : {"1.5", "2^63", "1e19", "1e-1"})
    CHECK_FALSE(parse_number(text, Unit::none).whole);
}

TEST_CASE("what is not a number of the right kind is refused") {
  for (const char* text : {"", "-", ".", "1,000", "1__0", "1_", "1e", "2^", "nan", "inf", "1e999",
                           "5us", "64MiB", "1 2", "１"}) {
    INFO(text);
    CHECK_THROWS_AS(parse_number(text, Unit::none), UsageError);
  }
  CHECK_THROWS_AS(parse_number("5", Unit::seconds), UsageError);
  CHECK_THROWS_AS(parse_number("64Mb", Unit::bytes), UsageError);
}

TEST_CASE("any number reads back exactly however it is spelled") {
  std::mt19937_64 random(1);
  for (int i = 0; i < 5000; ++i) {
    const auto value = static_cast<std::int64_t>(random() >> (1 + random() % 63));
    const std::string digits = std::to_string(value);
    std::string grouped = format_whole(value), size = format_whole(value & ~0x3FFLL, Unit::bytes);
    std::replace(grouped.begin(), grouped.end(), ',', '_');
    std::erase(size, ',');
    REQUIRE(whole(grouped) == value);
    REQUIRE(whole(fmt::format("0.{}e{}", digits, digits.size())) == value);
    REQUIRE(whole(size, Unit::bytes) == (value & ~0x3FFLL));
    const double real =
        std::ldexp(static_cast<double>(value), static_cast<int>(random() % 200) - 100);
    REQUIRE(parse_number(plain_value(real), Unit::none).real == real);
  }
}

TEST_CASE("quantities show three digits and carry into the next prefix") {
  CHECK(format_quantity(1.4e-3, Unit::seconds) == "1.40 ms");
  CHECK(format_quantity(999.9e-6, Unit::seconds) == "1.00 ms");
  CHECK(format_quantity(9.999e-6, Unit::seconds) == "10.0 µs");
  CHECK(format_quantity(4.683e12, Unit::bytes_per_second) == "4,683 GB/s");
  CHECK(format_quantity(840, Unit::bytes) == "840 B");
  CHECK(format_quantity(-1234567, Unit::none) == "-1,234,567");
  CHECK(format_quantity(NAN, Unit::times) == "not finite");
}

TEST_CASE("a shell word reaches a command as it was") {
  const Sandbox box;
  for (const char* text : {"plain", "", "a b", "it's", "$(touch x) `y` \"z\" ; * \\", "é\n中"}) {
    CHECK(box.execute({"sh", "-c", "printf %s " + shell_word(text)}).text == text);
  }
}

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
          {Pass::leaks, {{text(), text(), text(), text(), 1 + random() % 9}}, text()}};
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
  CHECK_CONTAINS(refusal(replaced(good, "\"format\": 1", "\"format\": 2")), "upgrade culab");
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
