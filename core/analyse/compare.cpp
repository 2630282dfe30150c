#include "analyse/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "analyse/match.hpp"
#include "stats/estimate.hpp"

namespace culab {
namespace {

constexpr std::size_t most_named_files = 5;

/// A change must be past the threshold over its whole interval, and more than the timer can drift.
Change judge_times(const Interval& ratio, double difference, double resolution, double threshold) {
  const double upper = 1 + threshold, lower = 1 / upper;
  if (ratio.low >= lower && ratio.high <= upper) return Change::same;
  if (std::abs(difference) <= resolution * 1.001) return Change::unclear;
  return ratio.low > upper ? Change::slower : ratio.high < lower ? Change::faster : Change::unclear;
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
    pair.ratio = ratio(*after.seconds, *before.seconds);
    const bool has_intervals = before.method.samples > 1 && after.method.samples > 1;
    const double resolution = std::max(before.method.resolution, after.method.resolution);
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

bool lost_verification(const Pair& pair) {
  return pair.before != nullptr && pair.after != nullptr && pair.before->verified &&
         pair.after->status == Status::ok && !pair.after->verified && !pair.after->reference;
}

/// What was asked of a row that is not what was asked of its twin.
Strings find_changed_questions(const Comparison& comparison) {
  const Run &before = comparison.before->run, &after = comparison.after->run;
  const std::vector<Pair>& pairs = comparison.pairs;
  Strings warnings;
  const auto matched = [](const Pair& pair) {
    return pair.before != nullptr && pair.after != nullptr;
  };
  for (const ChangedDefault& change : find_changed_defaults(before, after)) {
    const bool used = std::ranges::any_of(pairs, [&](const Pair& pair) {
      return matched(pair) && pair.after->experiment == change.experiment &&
             !includes(pair.before->params, {*find_named(pair.after->params, change.after.name)});
    });
    if (used)
      warnings.push_back(fmt::format("The default of '{}' in {} differs: {}, then {}.",
                                     change.after.name, change.experiment,
                                     format_value(change.before.value, change.before.unit),
                                     format_value(change.after.value, change.after.unit)));
  }
  for (const Experiment& experiment : after.experiments) {
    const Experiment* old = find_named(before.experiments, experiment.name);
    Strings files = old != nullptr ? find_changed_files(*old, experiment) : Strings{};
    if (const std::size_t count = files.size(); count > most_named_files) {
      files.resize(most_named_files);
      files.push_back(count_of(count - most_named_files, "other file"));
    }
    if (!files.empty()) warnings.push_back(fmt::format("The data in {} differ.", listed(files)));
  }
  std::set<std::string_view> named, retuned_in;
  for (const Pair& pair : pairs) {
    if (!matched(pair) || !pair.ratio) continue;
    const Outline::Row &old_work = *pair.before, &new_work = *pair.after;
    const auto describe = [](const Outline::Row& work) {
      return fmt::format("{} bytes and {} operations", format_quantity(work.bytes, Unit::none),
                         format_quantity(work.flops, Unit::none));
    };
    const bool differs = old_work.bytes != new_work.bytes || old_work.flops != new_work.flops;
    if (differs && named.insert(pair.after->experiment).second)
      warnings.push_back(fmt::format("The work differs, first in {}: {}, then {}.",
                                     comparison.name_of(pair), describe(old_work),
                                     describe(new_work)));
    const PluginInfo& plugin = find_named(after.experiments, pair.after->experiment)->plugin;
    const bool retuned = pair.before->tuned != pair.after->tuned && pair.change != Change::same;
    if (retuned && retuned_in.insert(pair.after->experiment).second)
      warnings.push_back(fmt::format(
          "The tuned values differ, first in {}: ({}), then ({}).", comparison.name_of(pair),
          describe_params(plugin, pair.before->tuned), describe_params(plugin, pair.after->tuned)));
  }
  return warnings;
}

Strings find_differences(const Comparison& comparison) {
  const Run &before = comparison.before->run, &after = comparison.after->run;
  const std::vector<Pair>& pairs = comparison.pairs;
  Strings warnings = find_changed_questions(comparison);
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
    if (pair.before == nullptr || pair.after == nullptr || !pair.before->seconds ||
        !pair.after->seconds)
      continue;
    const Outline::Method &old_timing = pair.before->method, &new_timing = pair.after->method;
    differ("timer", name_of(old_timing.timer), name_of(new_timing.timer));
    differ("cache state", name_of(old_timing.cache), name_of(new_timing.cache));
    differ("method's version", old_timing.version, new_timing.version);
    if (pair.before->gpu == pair.after->gpu) differ("card", pair.before->card, pair.after->card);
  }
  if (!comparison.compared_any())
    warnings.emplace_back(
        "Nothing could be compared. Rows match by experiment name, parameters, variant and card, "
        "and "
        "must have run on both sides.");
  if (const auto lost = std::ranges::find_if(pairs, lost_verification); lost != pairs.end())
    warnings.push_back(
        fmt::format("Some rows are no longer verified, first {}.", comparison.name_of(*lost)));
  if (before.shard.count > 1 || after.shard.count > 1)
    warnings.emplace_back("A run is only one shard. Merge the shards first.");
  if (before.partial) warnings.emplace_back("The old run did not finish.");
  if (after.partial) warnings.emplace_back("The new run did not finish.");
  return warnings;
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
  return std::ranges::any_of(pairs, [](const Pair& pair) {
    return pair.compared() && pair.change != Change::still_fails;
  });
}

bool Comparison::compared_all() const {
  const auto vouched_for = [](const Pair& pair) {
    return pair.compared() && pair.change != Change::still_fails && !lost_verification(pair);
  };
  const bool shard = before->run.shard.count > 1 || after->run.shard.count > 1;
  return conclusive() && !shard && std::ranges::all_of(pairs, vouched_for);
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
  if (compared_all()) return Conclusion::no_regression;
  return compared_any() ? Conclusion::incomplete : Conclusion::nothing_compared;
}

std::string Comparison::name_of(const Pair& pair) const {
  return pair.after != nullptr ? after->name_of(*pair.after) : before->name_of(*pair.before);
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
  comparison.warnings = find_differences(comparison);
  return comparison;
}

Comparison compare(const Run& before, const Run& after, double threshold) {
  return compare(outline_of(before), outline_of(after), threshold);
}

}  // namespace culab
