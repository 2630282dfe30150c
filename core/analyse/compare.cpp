#include "analyse/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "analyse/view.hpp"
#include "stats/estimate.hpp"

namespace culab {
namespace {

/// Leaves out parameters that the other run's plugin lacks, so that adding one keeps the match.
std::string key_of(const Result& result, const Run& other) {
  const Experiment* twin = find_named(other.experiments, result.experiment);
  Strings parts;
  for (const auto& [name, value] : result.params) {
    if (twin != nullptr && find_named(twin->plugin.params, name) != nullptr)
      parts.push_back(name + '=' + plain_value(value));
  }
  std::ranges::sort(parts);
  return fmt::format("{}\n{}\n{}", result.experiment, result.variant, join(parts, "\n"));
}

/// A change must be past the threshold over its whole interval, and more than the timer can drift.
Change judge_times(const Interval& ratio, double difference, double resolution, double threshold) {
  const double upper = 1 + threshold, lower = 1 / upper;
  if (ratio.low >= lower && ratio.high <= upper) return Change::same;
  if (std::abs(difference) <= resolution * 1.001) return Change::unclear;
  return ratio.low > upper ? Change::slower : ratio.high < lower ? Change::faster : Change::unclear;
}

void judge(Pair& pair, double threshold) {
  const Result &before = *pair.before, &after = *pair.after;
  if (is_failure(after.status) && !is_failure(before.status) &&
      !(after.expected && before.status == Status::skipped)) {
    pair.change = Change::newly_fails;
  } else if (is_failure(before.status) && after.status == Status::ok) {
    pair.change = Change::fixed;
  } else if (is_failure(before.status) && is_failure(after.status) && !after.expected) {
    pair.change = Change::still_fails;
  } else if (before.seconds && after.seconds && before.timing && after.timing &&
             before.seconds->estimate > 0) {
    pair.ratio = ratio(*after.seconds, *before.seconds);
    const bool has_intervals = before.timing->samples > 1 && after.timing->samples > 1;
    const double resolution = std::max(before.timing->resolution, after.timing->resolution);
    // One sample has no interval, so it is given a wide one.
    if (!has_intervals)
      pair.ratio = Interval{pair.ratio->estimate, pair.ratio->low / 1.1, pair.ratio->high * 1.1};
    pair.change = judge_times(*pair.ratio, after.seconds->estimate - before.seconds->estimate,
                              resolution, threshold);
  } else {
    const bool skipped = before.status == Status::skipped || after.status == Status::skipped;
    const bool alike = before.status == after.status && !before.seconds && !after.seconds;
    pair.change = skipped ? Change::skipped : alike ? Change::same : Change::unclear;
  }
}

Strings find_differences(const Run& before, const Run& after, const std::vector<Pair>& pairs) {
  Strings warnings;
  const auto differ = [&](std::string_view what, const auto& old_value, const auto& new_value) {
    const std::string text =
        fmt::format("The {} differs: {}, then {}.", what, old_value, new_value);
    if (old_value != new_value && !has(warnings, text)) warnings.push_back(text);
  };
  const auto gpu = [](const Run& run) {
    return run.machine.gpu.empty() ? "none" : run.machine.gpu;
  };
  differ("GPU", gpu(before), gpu(after));
  differ("CPU", before.machine.cpu, after.machine.cpu);
  for (const Pair& pair : pairs) {
    if (pair.before == nullptr || pair.after == nullptr || !pair.before->timing ||
        !pair.after->timing)
      continue;
    const Timing &old_timing = *pair.before->timing, &new_timing = *pair.after->timing;
    differ("timer", name_of(old_timing.timer), name_of(new_timing.timer));
    differ("cache state", name_of(old_timing.cache), name_of(new_timing.cache));
    differ("method's version", old_timing.method, new_timing.method);
    if (pair.before->gpu == pair.after->gpu) differ("card", pair.before->card, pair.after->card);
  }
  if (!Comparison{0, pairs}.compared_any())
    warnings.emplace_back(
        "Nothing could be compared. Rows match by experiment name, parameters and variant, and "
        "must have run on both sides.");
  if (before.partial) warnings.emplace_back("The old run did not finish.");
  if (after.partial) warnings.emplace_back("The new run did not finish.");
  return warnings;
}

/// Calls `use` with each result and a label that tells it from the others.
void for_each_labelled(const Run& run, const auto& use) {
  for (const Experiment& experiment : run.experiments) {
    const View view = view_of(run, experiment);
    for (const Result& result : view.rows) {
      const std::string label = case_label(view, result);
      use(result, fmt::format("{}: {}{}", result.experiment, result.variant,
                              label.empty() ? "" : ", " + label));
    }
  }
}

}  // namespace

std::size_t Comparison::count(Change change) const {
  return std::ranges::count(pairs, change, &Pair::change);
}

bool Comparison::compared_any() const {
  return std::ranges::any_of(pairs, [](const Pair& pair) {
    return pair.ratio || (pair.change <= Change::same && pair.change != Change::unclear);
  });
}

std::string Comparison::summary() const {
  Strings parts;
  for (std::size_t i = 0; i < names_of(Change{}).size(); ++i) {
    const auto change = static_cast<Change>(i);
    if (count(change) > 0) parts.push_back(fmt::format("{} {}", count(change), name_of(change)));
  }
  return parts.empty() ? "no results" : join(parts, ", ");
}

Comparison compare(const Run& before, const Run& after, double threshold) {
  std::map<std::string, std::deque<const Result*>> unmatched;
  for (const Result& result : before.results) unmatched[key_of(result, after)].push_back(&result);

  Comparison comparison{.threshold = threshold, .partial = before.partial || after.partial};
  for_each_labelled(after, [&](const Result& result, const std::string& label) {
    Pair& pair = comparison.pairs.emplace_back(
        Pair{.label = label, .after = &result, .change = Change::only_new});
    auto& twins = unmatched[key_of(result, before)];
    if (twins.empty()) return;
    pair.before = twins.front();
    twins.pop_front();
    judge(pair, threshold);
  });
  for_each_labelled(before, [&](const Result& result, const std::string& label) {
    if (std::ranges::count(unmatched[key_of(result, after)], &result) > 0)
      comparison.pairs.push_back({.label = label, .before = &result, .change = Change::only_old});
  });
  comparison.warnings = find_differences(before, after, comparison.pairs);
  return comparison;
}

}  // namespace culab
