// Conditions, spaces and the search, none of which runs anything.

#include <cmath>
#include <set>
#include <span>

#include "base/error.hpp"
#include "space/constraints.hpp"
#include "space/search.hpp"
#include "support/samples.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

bool holds(const std::string& text, std::int64_t n = 7, std::int64_t y = 2) {
  const SubjectInfo plugin = demo_plugin().info;
  Constraints constraints({text}, plugin);
  constraints.set(find_named(plugin.params, "n") - plugin.params.data(), n);
  constraints.set(find_named(plugin.params, "y") - plugin.params.data(), y);
  return constraints.hold();
}

std::string tuning(const std::string& keys) {
  return "experiments:\n  - plugin: demo\n    tune:\n      variant: a\n      " + keys + "\n";
}

/// Every point that the search proposes, in order.
std::vector<Point> search_all(Search& search, const std::function<double(const Point&)>& time) {
  std::vector<Point> all;
  for (auto points = search.next(); !points.empty(); points = search.next()) {
    for (const Point& point : points) search.tell(all.emplace_back(point), time(point));
  }
  return all;
}

double bowl(const Point& point) {
  double time = 1;
  for (const std::size_t index : point) time += std::abs(static_cast<double>(index) - 3) / 10;
  return time;
}

}  // namespace

TEST_CASE("conditions are integer expressions, in the spelling of C or of Python") {
  for (const char* text : {"n / y == 3",
                           "n // y == 3",
                           "-n / y == -3",
                           "n % y == 1",
                           "1 + 2 * 3 == n",
                           "n-y-1==4",
                           "n / y * y == 6",
                           "y ** 3 == 8",
                           "n > 1 && y > 1",
                           "n < 1 or y != 1",
                           "!(n < y)",
                           "n>1 and y>1",
                           "min(n, y) == 2 && max(n, y) == 7",
                           "(n > 1) + (y > 1) == 2",
                           "y == 2 || n / 0 > 1",
                           "n * 1000000000 * 1000 > 6999999999999",
                           "n >= 7",
                           "max(n, y, 9) == abs(-9)",
                           "1KiB + 1_000 + 0x10 == 2040",
                           "on == False",
                           "(n > y ? n : y) == 7",
                           "!n + 1 == 1"}) {
    INFO(text);
    CHECK(holds(text));
  }
  for (const char* text : {"n / 0 < 1", "n % 0 != 0", "!(n / 0)", "max(1, n / 0) >= 1",
                           "min(1, n / 0) <= 1", "n < y || y > n && 1", "0"}) {
    INFO(text);
    CHECK_FALSE(holds(text));
  }
  const Plugin demo = demo_plugin();
  const ParamInfo mode = *find_named(demo.info.params, "mode");
  CHECK(holds("mode == '" + mode.choices[0] + "' && mode != " + mode.choices[1]));
}

TEST_CASE("conditions nest ?: and ! as C does") {
  for (const char* text :
       {"!!n", "!!n == 1", "! ! !0", "!-n == 0", "-!0 == -1", "n * !!y == 7", "!n != 1",
        "(y ? 3 : n / 0) == 3", "(0 ? n / 0 : 3) == 3", "y == 2 || (n / 0 ? 1 : 1)",
        "(0 ? 1 : 0 ? 2 : 3) == 3", "(1 ? 1 : 1 ? 2 : 3) == 1", "(0 ? 1 ? 1 : 2 : 3) == 3",
        "(1 ? 0 ? 1 : 2 : 3) == 2", "(0 || n ? 4 : 0 || 0) == 4", "max(n<y?-1:-2, -5) == -2"}) {
    INFO(text);
    CHECK(holds(text));
  }
  for (const char* text :
       {"n / 0 ? 1 : 1", "!(n % 0 ? 0 : 0)", "y ? n / 0 : 1", "!!(n / 0)", "!!0"}) {
    INFO(text);
    CHECK_FALSE(holds(text));
  }
  for (const char* text : {"n ? 1", "n : 1", "n ? 1 : 2 : 3", "n ? : 1", "n ! y", "n!"}) {
    INFO(text);
    CHECK_THROWS_AS(holds(text), UsageError);
  }
}

TEST_CASE("conditions agree with C on random integers") {
  std::mt19937 random(1);
  for (int i = 0; i < 300; ++i) {
    const int n = static_cast<int>(random() % 2001) - 1000, y = static_cast<int>(random() % 40) + 1;
    CHECK(holds("n / y * 3 - n % y + y == " + std::to_string(n / y * 3 - n % y + y), n, y));
  }
}

TEST_CASE("a mistake in 'tune' gets its line and remedy") {
  const std::string over = "over: {n: [1, 2]}\n      ";
  for (const auto& [keys, words] : std::vector<std::pair<std::string, std::string>>{
           {over + "where: [n < 9, 'm > 1']", ":6: in 'm > 1', 'm' is not a parameter"},
           {over + "where: (n < 2", ":6: in '(n < 2', its parentheses do not match"},
           {over + "where: n = 2", "it cannot be read"},
           {over + "where: 1 <= n <= 9", "two comparisons in a row"},
           {over + "where: n * 0.5 < 9", "whole numbers only"},
           {over + "where: n < 2^10", "write a power"},
           {over + "where: n < 1,024", "it has a comma"},
           {over + "where: x < 9", "'x' is not an integer"},
           {over + "where: n > 2", ":6: 'where' leaves none of the 2 combinations"},
           {over + "where: n in (1, 2)", "x == 1 || x == 2"},
           {over + "where: mode == 'om'", "did you mean 'on'"},
           {"over: {n: {from: 1, to: 4096, step: 1}, size: {from: 1, to: 4096, step: 1}}\n      "
            "where: n * size == 256",
            "too few to search"},
           {"over: {n: {from: 1, to: 999, step: 1}, size: {from: 1, to: 999, step: 1}}\n      "
            "budget: all",
            "the budget is for all candidates"},
           {over + "budget: 0", "'budget' must be at least 1"},
           {over + "budget: 5m", "such as 90s or 5min"},
           {"budget: 9", ":4: 'tune' needs 'over'"},
           {"over: {m: [1]}", ":5: 'm' is not a parameter"},
           {"over: {n: {from: 1, to: 1e6, step: 1}}", "at most 100,000 can be tuned"},
           {"over: {n: [1]}\n    params: {n: [1, 2]}", "swept in 'params' and also tuned"},
           {"over: {n: [1]}\n    variants: [b]", "'a' is not among 'variants'"}}) {
    INFO(keys);
    CHECK_CONTAINS(mistakes_in(tuning(keys)), words);
  }
}

TEST_CASE("a budget is tries or a time, and --set replaces the values to try") {
  const auto read = [](const std::string& budget) {
    const Plan plan = plan_of(tuning("over: {n: [1, 2]}\n      budget: " + budget));
    return plan.steps[0].experiment.tune.value_or(Tune{});
  };
  CHECK(read("1_000").tries == 1000);
  CHECK(read("2 min").seconds == 120);
  const Step step = plan_of(tuning("over: {n: [1, 2]}"), {"n=[5, 4, 4]"}).steps[0];
  CHECK(step.experiment.cases == 1);
  CHECK(step.tuned[0].values == std::vector<Value>{std::int64_t{4}, std::int64_t{5}});
}

TEST_CASE("a search proposes only what is allowed, each once, within its budget") {
  std::mt19937 random(2);
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const std::vector<std::size_t> sizes{1 + random() % 6, 1 + random() % 6, 1 + random() % 9};
    const auto allows = [](const Point& point) { return (point[0] + point[2]) % 3 != 1; };
    const std::size_t tries = 1 + random() % 80;
    Search search({sizes, allows}, tries, seed), twin({sizes, allows}, tries, seed);
    const auto time = [](const Point& point) { return point[1] == 1 ? INFINITY : bowl(point); };
    const std::vector<Point> all = search_all(search, time);
    CHECK(all.size() == std::min(tries, search.count()));
    CHECK(std::set(all.begin(), all.end()).size() == all.size());
    CHECK(std::ranges::all_of(all, allows));
    CHECK(search_all(twin, time) == all);
  }
}

TEST_CASE("a search starts with the case's own values, and repeats none that it is told") {
  Search search({{10, 10}, [](const Point&) { return true; }}, 40, 0);
  for (std::size_t i = 0; i < 10; ++i) search.tell({i, i}, 1);
  CHECK(search.next(Point{2, 5})[0] == Point{2, 5});
  const std::vector<Point> rest = search_all(search, bowl);
  CHECK(rest.size() == 40 - 10 - 16);
  CHECK(std::ranges::none_of(rest, [](const Point& point) { return point[0] == point[1]; }));
}

TEST_CASE("a space of 10^12 is searched without being listed") {
  Search search({std::vector<std::size_t>(12, 10), [](const Point&) { return true; }}, 200, 0);
  CHECK(search.count() == 0);
  const std::vector<Point> all = search_all(search, bowl);
  // The first sixteen are drawn at random.
  const auto best_drawn = std::ranges::min(std::span(all).first(16), {}, bowl);
  CHECK(bowl(std::ranges::min(all, {}, bowl)) < 0.75 * bowl(best_drawn));
}
