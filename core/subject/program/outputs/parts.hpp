// Takes two runs' outputs apart, and compares each part.
#pragma once

#include "execute/outputs.hpp"
#include "subject/program/outputs/closeness.hpp"

namespace culab {

/// One value in all lines of a form. Without a value, it is those lines themselves; without a form,
/// lines of new forms, or all of an output that is not text; and with nothing, new files.
struct OutputPart {
  std::string output, form;
  int value = no_value;

  static constexpr int no_value = -1, order_of_lines = -2;

  auto operator<=>(const OutputPart&) const = default;
};

struct PartComparison {
  std::size_t compared = 0, differing = 0;
  std::size_t first_line = 0;
  std::string first, largest;  // Clauses: line 2 of stdout has "sum 7" in place of "sum 8".
  double largest_error = 0;
  double tolerated = 0;  // These two are as in Match.
  std::string unsure;
  bool is_tiny = false;  // It is a few numbers near zero, as a printed error is.
};

/// `tell` gives the clause, and is called only for the first and the largest so far.
void note_difference(PartComparison& part, double error, const auto& tell) {
  if (part.differing++ == 0) part.first = tell();
  if (std::isnan(error)) error = INFINITY;
  if (part.differing > 1 && error <= part.largest_error) return;
  part.largest_error = error;
  part.largest = tell();
}

/// Of the numbers that belong together.
class ColumnScale {
 public:
  void add(double number) {
    if (!std::isfinite(number)) return;
    ++count_;
    mean_ += (std::abs(number) - mean_) / count_;  // A sum would overflow on DBL_MAX.
    if (number == 0) return;
    sum_of_logs_ += std::log(std::abs(number));
    ++not_zero_;
  }

  [[nodiscard]] double mean() const { return mean_; }

  /// Unlike the mean, it is not set by a few large ones. Zeros are left out.
  [[nodiscard]] double geometric_mean() const {
    return not_zero_ > 0 ? std::exp(sum_of_logs_ / not_zero_) : 0;
  }

 private:
  double mean_ = 0, sum_of_logs_ = 0, count_ = 0, not_zero_ = 0;
};

/// For numbers that match. `tell` gives the clause for the first that is far off,
/// and passes only because much larger numbers share its column.
void note_tolerated(PartComparison& part, double expected, double actual, const ColumnScale& column,
                    const Closeness& closeness, const auto& tell) {
  constexpr double far_off = 0.01, leeway = 2;
  if (!std::isfinite(expected) || !std::isfinite(actual) || expected == actual) return;
  const double error = std::abs(expected - actual),
               size = std::max(std::abs(expected), std::abs(actual));
  part.tolerated = std::max(part.tolerated, error / std::max(size, column.mean()));
  if (part.unsure.empty() && error > far_off * size &&
      error <= closeness.allowance(expected, column.mean()) &&
      error > leeway * closeness.allowance(expected, column.geometric_mean()))
    part.unsure =
        tell() +
        ", which is small only beside much larger numbers in its column. If that is rounding, say "
        "how much is allowed in a config, as in tolerance: {rel: 1e-4, abs: 1e-6}.";
}

using PartComparisons = std::map<OutputPart, PartComparison>;

void compare_text(const std::string& name, std::string_view expected, std::string_view actual,
                  const Closeness& closeness, PartComparisons& parts);
PartComparison compare_binary(const std::string& name, const std::string& expected,
                              const std::string& actual, const Closeness& closeness);

}  // namespace culab
