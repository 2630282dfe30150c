// Tells whether two runs gave the same results.
//
//   OutputComparer comparer(first_run);
//   comparer.learn_from(second_run);  // What differs between these two is left out from now on.
//   if (const auto difference = comparer.find_difference(other_run)) ...
#pragma once

#include <set>

#include "model/match.hpp"
#include "subject/program/outputs/parts.hpp"

namespace culab {

class OutputComparer {
 public:
  explicit OutputComparer(const Outputs& usual, const Closeness& closeness = between_schedules)
      : usual_(usual), closeness_(closeness) {}

  void learn_from(const Outputs& also_usual);

  /// The first, as a clause: line 2 of stdout has "sum 7" in place of "sum 8".
  [[nodiscard]] std::optional<std::string> find_difference(const Outputs& other) const;

  /// All that concerns the outputs.
  [[nodiscard]] Match match(const Outputs& other) const;

  /// Whether some line or file is of the same form in both, as if one program were made from the
  /// other.
  [[nodiscard]] bool resembles(const Outputs& other) const;

 private:
  [[nodiscard]] PartComparisons compare(const Outputs& other, bool also_identical) const;
  [[nodiscard]] bool varies(const OutputPart& part) const;

  const Outputs& usual_;
  Closeness closeness_;
  std::set<OutputPart> varying_;
};

/// `chosen` are those that a config names in `outputs`, if it has that key.
bool is_compared(const std::string& name, const std::optional<Strings>& chosen);

/// Of each that is compared, with numbers in text rounded to four digits, so that most rounding
/// leaves it the same.
OutputDigests digests_of(const Outputs& outputs, const std::optional<Strings>& chosen = {});

}  // namespace culab
