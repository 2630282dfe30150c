#include "analyse/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analyse/differences.hpp"
#include "stats/estimate.hpp"

namespace culab {
namespace {

/// A change must be past the threshold over its whole interval, and more than the timer can drift.
Change judge_times(const Interval& ratio, double difference, double resolution, double threshold) {
  const double upper = 1 + threshold, lower = 1 / upper;
  if (ratio.low >= lower && ratio.high <= upper) return Change::same;
  if (std::abs(difference) <= resolution * 1.001) return Change::unclear;
  return ratio.low > upper ? Change::slower : ratio.high < lower ? Change::faster : Change::unclear;
}

/// Starting CUDA drowns most changes of a program's kernels, so they decide unless the whole
/// process has clearly changed for the worse.
void judge_kernels(Pair& pair, double threshold) {
  if (!pair.before->program || !pair.after->program) return;
  const auto &before = pair.before->program->gpu_times, &after = pair.after->program->gpu_times;
  if (!before || !after || before->total.estimate <= 0) return;
  pair.gpu_ratio = ratio_of(before->total, after->total, before->runs > 1 && after->runs > 1);
  constexpr double resolution = 1e-6;
  const Change change = judge_times(*pair.gpu_ratio, after->total.estimate - before->total.estimate,
                                    resolution, threshold);
  if (pair.change != Change::slower && (change == Change::slower || change == Change::faster))
    pair.change = change;
}

void judge_whole_times(Pair& pair, double threshold) {
  const Outline::Row &before = *pair.before, &after = *pair.after;
  const double difference = after.seconds->estimate - before.seconds->estimate,
               resolution = std::max(before.method.resolution, after.method.resolution);
  pair.ratio = ratio_of(*before.seconds, *after.seconds,
                        before.method.samples > 1 && after.method.samples > 1);
  pair.change = judge_times(*pair.ratio, difference, resolution, threshold);

  // The interval leaves out the outliers, but whatever caused them can move all samples. It would
  // hardly make two times agree.
  if (pair.change == Change::same || (!before.method.unsteady && !after.method.unsteady)) return;
  pair.ratio->low /= 1 + unsteady_error;
  pair.ratio->high *= 1 + unsteady_error;
  pair.change = judge_times(*pair.ratio, difference, resolution, threshold);
}

void judge(Pair& pair, double threshold) {
  const Outline::Row &before = *pair.before, &after = *pair.after;
  if (is_failure(after.status) && !is_failure(before.status) &&
      !(after.expected && before.status == Status::skipped)) {
    pair.change = Change::newly_fails;
  } else if (is_failure(before.status) && after.status == Status::ok) {
    pair.change = Change::fixed;
  } else if (is_failure(before.status) && is_failure(after.status) && !after.expected) {
    pair.change = Change::still_fails;
  } else if (before.seconds && after.seconds && before.seconds->estimate > 0) {
    judge_whole_times(pair, threshold);
    judge_kernels(pair, threshold);
  } else {
    const bool skipped = before.status == Status::skipped || after.status == Status::skipped;
    const bool alike = before.status == after.status && !before.seconds && !after.seconds;
    pair.change = skipped ? Change::skipped : alike ? Change::same : Change::unclear;
  }
}

bool was_judged(const Pair& pair) {
  return pair.compared() && pair.change != Change::still_fails;
}

}  // namespace

std::size_t Comparison::count(Change change) const {
  return std::ranges::count(pairs, change, &Pair::change);
}

bool Pair::compared() const {
  switch (change) {
    case Change::skipped:
    case Change::only_old:
    case Change::only_new: return false;
    case Change::unclear: return ratio.has_value();
    default: return true;
  }
}

bool Comparison::compared_any() const {
  return std::ranges::any_of(pairs, was_judged);
}

bool Comparison::compared_all() const {
  return conclusive() && std::ranges::all_of(pairs, was_judged);
}

std::string Comparison::summary() const {
  Strings parts;
  for (std::size_t i = 0; i < names_of(Change{}).size(); ++i) {
    const auto change = static_cast<Change>(i);
    if (count(change) > 0)
      parts.push_back(fmt::format("{} {}", format_whole(static_cast<std::int64_t>(count(change))),
                                  in_words(change)));
  }
  return parts.empty() ? "no results" : join(parts, ", ");
}

Conclusion Comparison::conclusion() const {
  if (regressed()) return Conclusion::regression;
  if (compared_all() && doubts.empty()) return Conclusion::no_regression;
  return compared_any() ? Conclusion::incomplete : Conclusion::nothing_compared;
}

std::string Comparison::name_of(const Pair& pair) const {
  return pair.after != nullptr ? after->name_of(*pair.after) : before->name_of(*pair.before);
}

Interval ratio_of(const Interval& before, const Interval& after, bool has_intervals) {
  const Interval found = ratio(after, before);
  return has_intervals ? found : Interval{found.estimate, found.low / 1.1, found.high * 1.1};
}

std::string in_words(Change change) {
  std::string words(name_of(change));
  std::ranges::replace(words, '_', ' ');
  return words;
}

Comparison compare(Outline before, Outline after, double threshold) {
  Comparison comparison{std::make_shared<Outline>(std::move(before)),
                        std::make_shared<Outline>(std::move(after)), threshold};
  const auto &old_rows = comparison.before->rows, &new_rows = comparison.after->rows;
  const auto twins = match_rows(*comparison.before, *comparison.after);
  std::vector<bool> matched(old_rows.size());
  for (std::size_t i = 0; i < new_rows.size(); ++i) {
    Pair& pair = comparison.pairs.emplace_back(
        Pair{.before = twins[i], .after = &new_rows[i], .change = Change::only_new});
    if (pair.before == nullptr) continue;
    matched[pair.before - old_rows.data()] = true;
    judge(pair, threshold);
  }
  for (std::size_t i = 0; i < old_rows.size(); ++i) {
    if (!matched[i])
      comparison.pairs.push_back({.before = &old_rows[i], .change = Change::only_old});
  }
  comparison.doubts = find_doubts(comparison);
  comparison.warnings = find_lesser_differences(comparison);
  return comparison;
}

Comparison compare(const Run& before, const Run& after, double threshold) {
  return compare(outline_of(before), outline_of(after), threshold);
}

}  // namespace culab
