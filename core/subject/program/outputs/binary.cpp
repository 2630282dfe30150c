// A .npy file of floats is compared by its numbers, and any other by its bytes.

#include <fmt/format.h>

#include <cstring>

#include "base/error.hpp"
#include "data/array_file.hpp"
#include "subject/program/outputs/parts.hpp"

namespace culab {
namespace {

template <class Float>
double number_at(std::string_view bytes, std::size_t index) {
  Float number = 0;
  std::memcpy(&number, &bytes[index * sizeof number], sizeof number);
  return number;
}

template <class Float>
ColumnScale scale_of(std::string_view bytes) {
  ColumnScale all;
  for (std::size_t index = 0; index < bytes.size() / sizeof(Float); ++index)
    all.add(number_at<Float>(bytes, index));
  return all;
}

template <class Float>
PartComparison compare_floats(const std::string& name, std::string_view expected,
                              std::string_view actual, const Closeness& closeness) {
  PartComparison part{.compared = expected.size() / sizeof(Float)};
  const ColumnScale all = scale_of<Float>(expected);
  for (std::size_t index = 0; index < part.compared; ++index) {
    const double wanted = number_at<Float>(expected, index),
                 given = number_at<Float>(actual, index);
    const auto tell = [&] {
      return fmt::format("number {} of {}, counted from 0, is {:.7g} in place of {:.7g}", index,
                         name, given, wanted);
    };
    if (Closeness::within(wanted, given, closeness.allowance(wanted, all.mean()))) {
      note_tolerated(part, wanted, given, all, closeness, tell);
    } else {
      note_difference(part, std::abs(wanted - given), tell);
    }
  }
  return part;
}

/// Nothing unless both are arrays of the same shape and kind of float.
std::optional<PartComparison> compare_arrays(const std::string& name, const std::string& expected,
                                             const std::string& actual,
                                             const Closeness& closeness) try {
  const auto type = type_of_npy(expected);
  if (!type || type->kind != 'f' || !type_of_npy(actual)) return std::nullopt;
  const ArrayData wanted = parse_array(name, expected, *type),
                  given = parse_array(name, actual, *type);
  if (wanted.shape != given.shape) return std::nullopt;
  if (type->bytes == sizeof(float))
    return compare_floats<float>(name, wanted.bytes, given.bytes, closeness);
  if (type->bytes == sizeof(double))
    return compare_floats<double>(name, wanted.bytes, given.bytes, closeness);
  return std::nullopt;
} catch (const UsageError&) {
  return std::nullopt;
}

/// Whole numbers that are read as floats are tiny, and must be equal.
template <class Float>
bool differ_by_rounding(std::string_view expected, std::string_view actual,
                        const Closeness& closeness) {
  constexpr double least_real = 1e-20;
  if (expected.size() != actual.size() || expected.size() % sizeof(Float) != 0) return false;
  const double typical = scale_of<Float>(expected).geometric_mean();
  for (std::size_t index = 0; index < expected.size() / sizeof(Float); ++index) {
    if (std::memcmp(&expected[index * sizeof(Float)], &actual[index * sizeof(Float)],
                    sizeof(Float)) == 0)
      continue;
    const double wanted = number_at<Float>(expected, index),
                 given = number_at<Float>(actual, index);
    if (!(std::abs(wanted) + std::abs(given) > least_real) ||
        !Closeness::within(wanted, given, closeness.allowance(wanted, typical)))
      return false;
  }
  return true;
}

}  // namespace

PartComparison compare_binary(const std::string& name, const std::string& expected,
                              const std::string& actual, const Closeness& closeness) {
  if (const auto part = compare_arrays(name, expected, actual, closeness)) return *part;
  if (expected == actual) return {.compared = 1};
  const std::string difference =
      fmt::format("{} differs from byte {} on", name,
                  std::ranges::mismatch(expected, actual).in1 - expected.begin());
  if (!differ_by_rounding<float>(expected, actual, closeness) &&
      !differ_by_rounding<double>(expected, actual, closeness))
    return {1, 1, 0, difference};
  if (closeness.lenient) return {.compared = 1};
  return {.compared = 1,
          .unsure = difference +
                    ", but only as rounding would if it holds floats. culab cannot know that, so "
                    "write it as a .npy file or as text, or leave it out of 'outputs'."};
}

}  // namespace culab
