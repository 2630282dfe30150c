#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/units.hpp"

namespace culab {
namespace {

/// A suffix multiplies by factor × 10^exponent.
struct Suffix {
  std::string_view name;
  Unit unit;
  std::int64_t factor;
  int exponent;
};

const std::vector<Suffix> suffixes{
    {"B", Unit::bytes, 1, 0},           {"kB", Unit::bytes, 1, 3},
    {"KB", Unit::bytes, 1, 3},          {"MB", Unit::bytes, 1, 6},
    {"GB", Unit::bytes, 1, 9},          {"TB", Unit::bytes, 1, 12},
    {"KiB", Unit::bytes, 1LL << 10, 0}, {"MiB", Unit::bytes, 1LL << 20, 0},
    {"GiB", Unit::bytes, 1LL << 30, 0}, {"TiB", Unit::bytes, 1LL << 40, 0},
    {"ns", Unit::seconds, 1, -9},       {"us", Unit::seconds, 1, -6},
    {"\u00B5s", Unit::seconds, 1, -6},  {"\u03BCs", Unit::seconds, 1, -6},
    {"ms", Unit::seconds, 1, -3},       {"s", Unit::seconds, 1, 0},
    {"min", Unit::seconds, 60, 0},      {"h", Unit::seconds, 3600, 0},
    {"FLOP/s", Unit::flops, 1, 0},      {"MFLOP/s", Unit::flops, 1, 6},
    {"GFLOP/s", Unit::flops, 1, 9},     {"TFLOP/s", Unit::flops, 1, 12},
    {"%", Unit::percent, 1, -2},        {"x", Unit::times, 1, 0},
    {"×", Unit::times, 1, 0},
};

std::string_view examples(Unit unit) {
  switch (unit) {
    case Unit::bytes: return "a size, such as 4096, 64MiB or 2GB";
    case Unit::seconds: return "a time with its unit, such as 5us, 20ms or 60s";
    case Unit::bytes_per_second: return "a rate with its unit, such as 40GB/s";
    case Unit::flops: return "a rate with its unit, such as 20TFLOP/s";
    case Unit::percent: return "a percentage, such as 0.5%";
    default: return "a plain number, such as 100_000, 1e5 or 2^20";
  }
}

std::optional<Suffix> find_suffix(std::string_view text, Unit unit) {
  if (text.empty()) {
    const bool optional = unit == Unit::none || unit == Unit::bytes || unit == Unit::times;
    return optional ? std::optional(Suffix{"", unit, 1, 0}) : std::nullopt;
  }
  if (unit == Unit::bytes_per_second) {
    if (text.size() <= 2 || !text.ends_with("/s")) return std::nullopt;
    return find_suffix(text.substr(0, text.size() - 2), Unit::bytes);
  }
  const Suffix* suffix = find_named(suffixes, text);
  return suffix != nullptr && suffix->unit == unit ? std::optional(*suffix) : std::nullopt;
}

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// Digits, with single underscores between them.
std::string take_digits(std::string_view& text) {
  const auto digit = [&](std::size_t i) {
    return i < text.size() && text[i] >= '0' && text[i] <= '9';
  };
  std::string digits;
  while (digit(0)) {
    digits += text[0];
    text.remove_prefix(text.substr(1).starts_with('_') && digit(2) ? 2 : 1);
  }
  return digits;
}

/// digits × 10^exponent, kept in decimal so that nothing is rounded.
struct Decimal {
  std::string digits;
  int exponent = 0;

  void multiply(std::int64_t factor) {
    std::int64_t carry = 0;
    for (auto i = digits.size(); i-- > 0;) {
      carry += (digits[i] - '0') * factor;
      digits[i] = static_cast<char>('0' + carry % 10);
      carry /= 10;
    }
    if (carry > 0) digits.insert(0, std::to_string(carry));
  }
};

template <class T>
std::optional<T> convert(const std::string& text, auto... base) {
  T value{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value, base...);
  return error == std::errc{} && stop == end ? std::optional(value) : std::nullopt;
}

std::optional<Decimal> take_power(const std::string& base_digits, std::string_view& text) {
  const auto base = convert<std::int32_t>(base_digits);
  const auto power = convert<std::uint8_t>(take_digits(text));
  if (!base || !power) return std::nullopt;
  Decimal result{"1"};
  for (int i = 0; i < *power; ++i) result.multiply(*base);
  return result;
}

std::optional<Decimal> take_decimal(std::string_view& text) {
  if (take(text, "0x")) {
    const auto value = convert<std::uint64_t>(std::string(std::exchange(text, {})), 16);
    return value ? std::optional(Decimal{std::to_string(*value)}) : std::nullopt;
  }
  Decimal result{take_digits(text)};
  if (take(text, "^")) return take_power(result.digits, text);
  if (take(text, ".")) {
    const std::string fraction = take_digits(text);
    result = {result.digits + fraction, -static_cast<int>(fraction.size())};
  }
  if (take(text, "e") || take(text, "E")) {
    const bool negative = !take(text, "+") && take(text, "-");
    const auto exponent = convert<std::int16_t>(take_digits(text));
    if (!exponent) return std::nullopt;
    result.exponent += negative ? -*exponent : *exponent;
  }
  return result.digits.empty() ? std::nullopt : std::optional(result);
}

std::optional<std::int64_t> whole_value(const std::string& sign, Decimal number) {
  for (; number.digits.ends_with('0'); ++number.exponent) number.digits.pop_back();
  if (number.digits.empty()) return 0;
  if (number.exponent < 0) return std::nullopt;
  return convert<std::int64_t>(sign + number.digits + std::string(number.exponent, '0'));
}

}  // namespace

Number parse_number(std::string_view text, Unit unit) {
  std::string_view rest = text;
  const std::string sign = !take(rest, "+") && take(rest, "-") ? "-" : "";
  auto decimal = take_decimal(rest);
  while (take(rest, " ") || take(rest, "\u00A0")) continue;
  const auto suffix = find_suffix(rest, unit);
  if (!decimal || !suffix) {
    const bool comma = text.find(',') != std::string_view::npos;
    throw UsageError(fmt::format("'{}' is not {}{}", text, examples(unit),
                                 comma ? "; numbers take no commas, and lists go in [ ]" : ""));
  }
  decimal->multiply(suffix->factor);
  decimal->exponent += suffix->exponent;
  const auto real =
      convert<double>(fmt::format("{}{}e{}", sign, decimal->digits, decimal->exponent));
  if (!real) throw UsageError(fmt::format("'{}' is beyond the range of a 64-bit number", text));
  return {*real, whole_value(sign, *decimal)};
}

}  // namespace culab
