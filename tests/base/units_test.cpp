#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "base/error.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

std::int64_t whole(std::string_view text, Unit unit = Unit::none) {
  return parse_number(text, unit).whole.value_or(-1);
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
