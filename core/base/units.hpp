// Numbers with units: as people type them, and as reports show them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/names.hpp"

namespace culab {

/// The first four match the plugin interface.
CULAB_NAMED_ENUM(Unit, none, bytes, seconds, bytes_per_second, flops, percent, times);

/// A number in base units. 5% is 0.05.
struct Number {
  double real = 0;
  std::optional<std::int64_t> whole;  // Exact, if the number is whole and fits.
};

/// Reads 100_000, 1e5, 2^20, 64 MiB, 5us and the like. Throws UsageError, also for a wrong unit.
Number parse_number(std::string_view text, Unit unit);

/// Three significant digits, with a prefix: "1.40 ms", "4,683 GB/s", "97.1×".
std::string format_quantity(double value, Unit unit);

/// "2.50×", or "540× slower".
std::string format_speedup(double speedup);

/// Every digit: "100,000", "64 MiB".
std::string format_whole(std::int64_t value, Unit unit = Unit::none);

/// "1 case", "2 cases".
std::string count_of(std::size_t count, std::string_view noun);

}  // namespace culab
