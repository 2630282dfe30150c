// What changed between two runs.
#pragma once

#include <memory>

#include "analyse/outline.hpp"
#include "model/comparison.hpp"

namespace culab {

/// One variant of one case. Either side may be absent.
struct Pair {
  const Outline::Row* before = nullptr;
  const Outline::Row* after = nullptr;
  std::optional<Interval> ratio;  // The new time over the old.
  Change change = Change::same;
  std::optional<Interval> gpu_ratio;  // The same for the kernels of a program.

  [[nodiscard]] bool compared() const;
};

struct Comparison {
  std::shared_ptr<const Outline> before, after;
  double threshold = 0;
  std::vector<Pair> pairs;
  Strings doubts;  // Each keeps it from concluding that there is no regression.
  Strings warnings;

  [[nodiscard]] std::size_t count(Change change) const;
  [[nodiscard]] bool regressed() const {
    return count(Change::slower) + count(Change::newly_fails) > 0;
  }

  /// False if no pair could be judged, which is no evidence that nothing changed.
  [[nodiscard]] bool compared_any() const;

  [[nodiscard]] bool conclusive() const {
    return compared_any() && !before->run.partial && !after->run.partial;
  }

  /// Whether every row ran on both sides, and could be judged.
  [[nodiscard]] bool compared_all() const;

  [[nodiscard]] Conclusion conclusion() const;

  /// Tells the pair from the others.
  [[nodiscard]] std::string name_of(const Pair& pair) const;

  /// "2 slower, 10 same".
  [[nodiscard]] std::string summary() const;
};

/// The new time over the old. A single sample has no interval, so it is given a wide one.
Interval ratio_of(const Interval& before, const Interval& after, bool has_intervals);

/// "newly fails".
std::string in_words(Change change);

Comparison compare(Outline before, Outline after, double threshold);
Comparison compare(const Run& before, const Run& after, double threshold);

}  // namespace culab
