// Comparing what two runs printed and wrote.

#include <random>

#include "subject/program/outputs/comparer.hpp"
#include "subject/program/outputs/not_finite.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

std::string difference(const std::string& usual, const std::string& other,
                       const Strings& also_usual = {}) {
  const Outputs first{{"out", usual}};
  OutputComparer comparer(first);
  for (const std::string& text : also_usual) comparer.learn_from({{"out", text}});
  return comparer.find_difference({{"out", other}}).value_or("");
}

template <class Number>
std::string bytes_of(const std::vector<Number>& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)};
}

}  // namespace

TEST_CASE("outputs that differ by rounding, padding, order or addresses are the same") {
  CHECK(difference("sum 11.6675701\n", "sum 11.6675692\n") == "");
  CHECK(difference("error 1.2e-07\n", "error 3.4e-07\n") == "");
  CHECK(difference("mean  9.9\n", "mean 10.0\r\n") == "");
  CHECK(difference("thread 1\nthread 2\ndone\n", "done\nthread 2\nthread 1\n") == "");
  CHECK(difference("at 0x7f367ae00fa0\n", "at 0x7fb170000000\n") == "");
  CHECK(difference(bytes_of<float>({0, 1.5F}), bytes_of<float>({0, 1.5000001F})) == "");
}

TEST_CASE("a difference in an output is told with its line") {
  CHECK(difference("n 5\ncount 1000\n", "n 5\ncount 999\n") ==
        "line 2 of out has \"count 999\" in place of \"count 1000\"");
  CHECK(difference("loss 0.5\n", "loss nan\n") != "");
  CHECK(difference("hash 3fa94c21\n", "hash 3fa94c22\n") != "");
  CHECK(difference("PASSED\n", "FAILED\n") != "");
  CHECK(difference(bytes_of<int>({0, 1000}), bytes_of<int>({0, 1001})) ==
        "out differs from byte 4 on");
}

TEST_CASE("what varies between usual runs is left out, and the rest of its line is not") {
  CHECK(difference("sum 8 in 31 ms\n", "sum 8 in 90 ms\n", {"sum 8 in 47 ms\n"}) == "");
  CHECK(difference("sum 8 in 31 ms\n", "sum 7 in 90 ms\n", {"sum 8 in 47 ms\n"}) != "");
  CHECK(difference("Mon\nsum 8\n", "Wed\nsum 8\n", {"Tue\nsum 8\n"}) == "");
  CHECK(difference("Mon\nsum 8\n", "Wed\nsum 9\n", {"Tue\nsum 8\n"}) != "");
}

TEST_CASE("no output differs from a run that it has learnt from") {
  std::mt19937 random(7);
  const Strings pieces{"1",  "-2.5", "1e9", "nan", "0x1f", "word", " ",
                       "\n", ",",    ".",   "-",   "e",    {'\0'}};
  const auto text = [&] {
    std::string all;
    for (unsigned count = random() % 30; count > 0; --count)
      all += pieces[random() % pieces.size()];
    return all;
  };
  for (int round = 0; round < 2000; ++round) {
    const std::string one = text(), other = text();
    REQUIRE(difference(one, other, {other}) == "");
  }
}

TEST_CASE("NaN and infinity in the output are noticed, unless the program wrote the word itself") {
  const Sandbox box;
  box.write("program", "printf(\"L-inf norm = %g, checking for NaN values\")");
  const auto noticed = [&](const std::string& text) {
    return find_printed_nan(text, box / "program").has_value();
  };
  CHECK(noticed("total = inf\n"));
  CHECK(noticed("1.5 -nan 2\n"));
  CHECK(noticed("L-inf norm = nan\n"));
  CHECK_FALSE(noticed("L-inf norm = 0.5, checking for NaN values\n"));
  CHECK_FALSE(noticed("information about banana nanoseconds\n"));
}
