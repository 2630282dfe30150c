#include <fmt/format.h>

#include <cmath>
#include <initializer_list>

#include "base/units.hpp"

namespace culab {
namespace {

std::string grouped(std::int64_t value) {
  std::string digits = std::to_string(value);
  const std::size_t sign = value < 0 ? 1 : 0;
  for (std::size_t end = digits.size(); end > 3 + sign; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string significant(double value) {
  const double size = std::abs(value);
  if (size == 0) return "0";
  if (size >= 1e15 || size < 1e-4) return fmt::format("{:.3g}", value);
  if (size >= 99.95) return grouped(std::llround(value));
  const int decimals = 2 - static_cast<int>(std::floor(std::log10(size * 1.0005)));
  return fmt::format("{:.{}f}", value, decimals);
}

/// `symbols` ascend from `first` by `step`; the largest that leaves at least 1 is used.
std::string scaled(double value, double first, double step,
                   std::initializer_list<std::string_view> symbols) {
  value /= first;
  const auto* symbol = symbols.begin();
  for (; symbol + 1 != symbols.end() && std::abs(value) * 1.0005 >= step; ++symbol) value /= step;
  return fmt::format("{} {}", significant(value), *symbol);
}

bool is_whole(double value) {
  return std::abs(value) < 0x1p53 && value == std::floor(value);
}

}  // namespace

std::string format_quantity(double value, Unit unit) {
  if (!std::isfinite(value)) return "not finite";
  switch (unit) {
    case Unit::seconds: return scaled(value, 1e-9, 1000, {"ns", "µs", "ms", "s"});
    case Unit::bytes_per_second: return scaled(value, 1, 1000, {"B/s", "kB/s", "MB/s", "GB/s"});
    case Unit::flops: return scaled(value, 1e6, 1000, {"MFLOP/s", "GFLOP/s", "TFLOP/s"});
    case Unit::percent: return significant(value * 100) + "%";
    case Unit::times: return significant(value) + "×";
    case Unit::bytes:
      if (is_whole(value) && std::abs(value) < 1024) return format_whole(std::llround(value), unit);
      return scaled(value, 1, 1024, {"B", "KiB", "MiB", "GiB", "TiB"});
    default: return is_whole(value) ? grouped(std::llround(value)) : significant(value);
  }
}

std::string format_whole(std::int64_t value, Unit unit) {
  if (unit == Unit::none) return grouped(value);
  if (unit != Unit::bytes) return format_quantity(static_cast<double>(value), unit);
  std::string_view symbol = "B";
  for (const std::string_view larger : {"KiB", "MiB", "GiB", "TiB"}) {
    if (value == 0 || value % 1024 != 0) break;
    value /= 1024;
    symbol = larger;
  }
  return fmt::format("{} {}", grouped(value), symbol);
}

std::string format_speedup(double speedup) {
  const bool slower = speedup > 0 && speedup < 0.995;
  return slower ? format_quantity(1 / speedup, Unit::times) + " slower"
                : format_quantity(speedup < 1 && speedup > 0 ? 1 : speedup, Unit::times);
}

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(static_cast<std::int64_t>(count)), noun,
                     count == 1 ? "" : "s");
}

}  // namespace culab
