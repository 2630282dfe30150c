#include "worker/probes/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "worker/failure.hpp"
#include "worker/verify/expected.hpp"

namespace culab {
namespace {

/// As good as random, and the same for the same number.
std::uint64_t scrambled(std::uint64_t number) {
  number = (number + 1) * 0x9E3779B97F4A7C15;
  number = (number ^ (number >> 31)) * 0xBF58476D1CE4E5B9;
  return number >> 32;
}

/// What the patterns need to know of the values as they were drawn.
struct Drawn {
  Precision precision;
  double largest = 0;  // Magnitude.
  double lowest = 0, highest = 0;
  std::size_t rows = 1, width = 1;
  std::array<double, 4> first{};
};

/// A buffer without a shape is cut into stretches, each of which holds whole rows if there are
/// many.
Drawn look_at(const Buffer& buffer, const Scalars& values) {
  constexpr std::size_t stretches = 6;
  Drawn drawn{precision_of(values.type), magnitudes_of(values).largest};
  drawn.width = (values.count + stretches - 1) / stretches;
  for (const std::uint64_t extent : buffer.spec().shape) {
    if (extent > 0) drawn.width = extent;
  }
  drawn.rows = (values.count + drawn.width - 1) / drawn.width;
  for (std::size_t i = 0; i < drawn.first.size(); ++i) drawn.first[i] = value_at(values, i);
  drawn.lowest = drawn.highest = drawn.first[0];
  for (std::size_t i = 0; i < values.count; ++i) {
    drawn.lowest = std::min(drawn.lowest, value_at(values, i));
    drawn.highest = std::max(drawn.highest, value_at(values, i));
  }
  return drawn;
}

/// Enough to overflow exp in any type, and a square in fp16.
double large_magnitude(const Drawn& drawn) {
  constexpr double factor = 1000;
  return std::min(factor * std::max(1.0, drawn.largest), drawn.precision.largest / 128);
}

/// It leaves the values some digits of their own.
double large_offset(const Drawn& drawn) {
  return drawn.largest * std::min(1000.0, 1 / (16 * drawn.precision.epsilon));
}

/// The first half of every other row, as a window would mask it, and short runs anywhere. The last
/// element of a row is kept, since a row with none left has no softmax.
bool is_masked(const Drawn& drawn, std::size_t index) {
  const std::size_t row = index / drawn.width, column = index % drawn.width;
  if (column + 1 == drawn.width) return false;
  return (row % 2 == 1 && column < std::min<std::size_t>(drawn.width / 2, 64)) ||
         scrambled(index / 4) % 4 == 0;
}

double patterned(ValuePattern pattern, const Drawn& drawn, std::size_t index, double value) {
  constexpr std::array scales{1e-3, 1e2, 1e-2, 1e1, 1e-1, 1.0};
  const std::size_t row = index / drawn.width;
  switch (pattern) {
    case ValuePattern::large: return value * large_magnitude(drawn) / drawn.largest;
    case ValuePattern::negative: return -std::abs(value) - drawn.largest / 2;
    case ValuePattern::zero_rows: return 2 * row < drawn.rows ? 0 : value;
    case ValuePattern::large_mean: return value + large_offset(drawn);
    case ValuePattern::very_negative: return value - large_magnitude(drawn);
    case ValuePattern::row_scales: return value * scales[row % scales.size()];
    case ValuePattern::ties: return drawn.first[scrambled(index) % drawn.first.size()];
    case ValuePattern::masks: return is_masked(drawn, index) ? -HUGE_VAL : value;
    case ValuePattern::both_signs: return 2 * value - drawn.lowest - drawn.highest;
    case ValuePattern::varied:
      return value +
             std::max(1.0, drawn.largest) * (static_cast<double>(scrambled(index)) * 0x1p-32 - 0.5);
    default: return value;
  }
}

/// A bound such as 0.1 is not exactly a value of the type.
bool is_within(const Buffer& buffer, Scalar type, double value) {
  const auto stored = [&](double number) { return to_double(type, to_bits(type, number)); };
  const culab_buffer& spec = buffer.spec();
  return (value >= spec.least || value == stored(spec.least)) &&
         (value <= spec.most || value == stored(spec.most));
}

}  // namespace

void apply_pattern(const Buffer& buffer, ValuePattern pattern) {
  const Scalars values = scalars_of(buffer, Side::host);
  const auto refuse = [&](std::string_view why) {
    throw Failure(Symptom::cannot_run, fmt::format("'{}' cannot get the values '{}', since {}.",
                                                   buffer.name(), name_of(pattern), why));
  };
  if (buffer.spec().drawn == 0 || !values.type.floating())
    refuse("it does not hold floating-point numbers from culab::uniform or culab::normal");
  if (values.count == 0) return;

  const Drawn drawn = look_at(buffer, values);
  const bool is_constant = drawn.lowest == drawn.highest;
  if (pattern == ValuePattern::strided && !buffer.may_be_strided)
    refuse(
        "only a Python plugin's matrices can be transposed, and only those that need not be "
        "contiguous");
  if (pattern == ValuePattern::varied && !is_constant)
    refuse("that pattern is only for inputs whose elements are all equal");
  if (pattern == ValuePattern::both_signs && (is_constant || drawn.lowest * drawn.highest < 0))
    refuse("it has both signs already, or only one value");
  if (drawn.largest == 0 && pattern != ValuePattern::varied) refuse("it holds only zeros");
  const bool has_infinity = values.type.bytes > 1;
  for (std::size_t i = 0; i < values.count; ++i) {
    const double value = patterned(pattern, drawn, i, value_at(values, i));
    if (std::abs(value) > drawn.precision.largest && !(std::isinf(value) && has_infinity))
      refuse("its type cannot hold them");
    if (!is_within(buffer, values.type, value)) refuse("they are not within its declared range");
    set_value(values, i, value);
  }
}

void apply_nudge(const Buffer& buffer, const Nudge& nudge) {
  const Scalars values = scalars_of(buffer, Side::host);
  if (!values.type.floating()) return;
  // Sums of narrow numbers are kept in a wider type.
  const double roundings = values.type.bytes < 4 ? 1 : std::max(4.0, std::sqrt(nudge.terms) / 2);
  const double least = roundings * precision_of(values.type).epsilon;
  const double share = std::max(nudge.share, least);
  for (std::size_t i = 0; i < values.count; ++i) {
    const double value = value_at(values, i);
    const std::uint64_t coin = scrambled(std::bit_cast<std::uint64_t>(value) + nudge.way / 2);
    const double moved = value * ((coin + nudge.way) % 2 == 0 ? 1 + share : 1 - share);
    if (buffer.spec().drawn == 0 || is_within(buffer, values.type, moved))
      set_value(values, i, moved);
  }
}

}  // namespace culab
