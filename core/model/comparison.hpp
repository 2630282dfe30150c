// What changed between two runs, as comparison.json gives it.
#pragma once

#include <map>
#include <optional>

#include "base/text.hpp"
#include "model/interval.hpp"
#include "model/value.hpp"

namespace culab {

enum class Change : std::uint8_t {
  slower,
  newly_fails,
  faster,
  fixed,
  unclear,
  same,
  still_fails,
  skipped,
  only_old,
  only_new
};

constexpr auto names_of(Change /*unused*/) {
  return words("slower", "newly_fails", "faster", "fixed", "unclear", "same", "still_fails",
               "skipped", "only_in_old", "only_in_new");
}

CULAB_NAMED_ENUM(Conclusion, regression, no_regression, incomplete, nothing_compared);

struct ChangedRow {
  std::string experiment, variant, label;
  Params params;
  Change change = Change::same;
  std::optional<Interval> old_seconds, new_seconds, ratio;
  std::string message;
};

struct ComparisonJson {
  int format = 1;
  Conclusion conclusion = Conclusion::nothing_compared;
  double threshold = 0;
  std::map<std::string, std::size_t> counts;
  Strings warnings;
  std::vector<ChangedRow> rows;
};

}  // namespace culab
