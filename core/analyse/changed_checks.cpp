// A change can pass for harmless by easing its own checks, or by hiding a fault behind a known one.

#include <fmt/format.h>

#include "analyse/differences.hpp"

namespace culab {
namespace {

bool is_narrower(const ParamInfo& now, const ParamInfo& old) {
  return numeric_value(now.min).value_or(-INFINITY) > numeric_value(old.min).value_or(-INFINITY) ||
         numeric_value(now.max).value_or(INFINITY) < numeric_value(old.max).value_or(INFINITY) ||
         (now.multiple_of > 1 && std::max<std::int64_t>(old.multiple_of, 1) % now.multiple_of != 0);
}

/// As clauses.
Strings find_easings(const Experiment& old, const Experiment& now) {
  Strings easings;
  if (now.quick && !old.quick) easings.emplace_back("it was a quick run");
  if (old.thorough && !now.thorough) easings.emplace_back("it was not a thorough run");
  for (const ParamInfo& param : now.subject.params) {
    const ParamInfo* before = find_named(old.subject.params, param.name);
    if (before != nullptr && is_narrower(param, *before))
      easings.push_back("it allows fewer values of " + param.name);
  }
  return easings;
}

/// A default tolerance follows the data, so it may move a little.
bool is_wider(const Check& now, const Check& old) {
  constexpr double leeway = 2;
  return now.absolute > leeway * old.absolute || now.relative > leeway * old.relative;
}

}  // namespace

void doubt_checks(const Comparison& comparison, Strings& doubts) {
  const Outline &before = *comparison.before, &after = *comparison.after;
  std::map<std::string, Strings> easings;  // By experiment.
  for (const Experiment& experiment : after.run.experiments) {
    if (const Experiment* old = find_named(before.run.experiments, experiment.name))
      easings[experiment.name] = find_easings(*old, experiment);
  }
  for (const auto& [names, now] : after.checked) {
    const auto& [experiment, variant] = names;
    if (!before.checked.contains(names)) continue;
    const Outline::Checked& old = before.checked.at(names);
    for (const std::string& fault : now.faults) {
      if (!has(old.faults, fault))
        doubts.push_back(
            fmt::format("In {}, {} has the new warning {}", experiment, variant, fault));
    }
    for (const auto& [buffer, tolerance] : now.tolerances) {
      if (old.tolerances.contains(buffer) && is_wider(tolerance, old.tolerances.at(buffer)))
        add_once(easings[experiment], fmt::format("the tolerance of '{}' is wider", buffer));
    }
  }
  for (const auto& [experiment, clauses] : easings) {
    if (!clauses.empty())
      doubts.push_back(fmt::format("The new run of {} was checked less than the old one: {}.",
                                   experiment, listed(clauses)));
  }
}

}  // namespace culab
