// Tells whether two runs of a program gave the same results.
//
//   OutputComparer comparer(first_run);
//   comparer.learn_from(second_run);  // What differs between these two is left out from now on.
//   if (const auto difference = comparer.find_difference(other_run)) ...
//
// A line is paired with the line of the other run that has the same words, whatever its place, and
// the numbers in the two may differ by rounding.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "execute/outputs.hpp"

namespace culab {

class OutputComparer {
 public:
  explicit OutputComparer(const Outputs& usual) : usual_(usual) {}

  void learn_from(const Outputs& also_usual);

  /// The first, as a clause: line 2 of stdout reads "sum 7" in place of "sum 8".
  [[nodiscard]] std::optional<std::string> find_difference(const Outputs& other) const;

  /// One value in all lines of a form. Without a value, it is those whole lines; without a form,
  /// lines of new forms, or all of an output that is not text; and with nothing, new files.
  struct Part {
    std::string output, form;
    int value = -1;

    auto operator<=>(const Part&) const = default;
  };

 private:
  const Outputs& usual_;
  std::set<Part> varying_;
};

}  // namespace culab
