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
  double tolerated = 0;  // As in Match.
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

/// For numbers that match. `mean` is the mean magnitude of those that belong together.
inline void note_tolerated(PartComparison& part, double expected, double actual, double mean) {
  if (std::isfinite(expected) && std::isfinite(actual) && expected != actual)
    part.tolerated =
        std::max(part.tolerated, std::abs(expected - actual) /
                                     std::max({std::abs(expected), std::abs(actual), mean}));
}

using PartComparisons = std::map<OutputPart, PartComparison>;

void compare_text(const std::string& name, std::string_view expected, std::string_view actual,
                  const Closeness& closeness, PartComparisons& parts);
PartComparison compare_binary(const std::string& name, const std::string& expected,
                              const std::string& actual, const Closeness& closeness);

}  // namespace culab
