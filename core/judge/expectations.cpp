#include "judge/expectations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace culab {
namespace {

std::string claim_of(const Expectation& expectation, const SubjectInfo& plugin) {
  const Unit unit = unit_of_metric(plugin, expectation.metric);
  const std::string where =
      (expectation.label.empty() ? "" : " for " + expectation.label) +
      (expectation.where.empty() ? "" : " where " + describe_params(plugin, expectation.where));
  if (expectation.finding) {
    return fmt::format(
        "{} has the finding {}{}{}",
        expectation.variant.empty() ? "each variant" : expectation.variant,
        name_of(*expectation.finding),
        expectation.status ? fmt::format(" and the status {}", name_of(*expectation.status)) : "",
        where);
  }
  Strings bounds;
  if (expectation.status) bounds.emplace_back(name_of(*expectation.status));
  if (expectation.equals) bounds.push_back(format_quantity(*expectation.equals, unit));
  if (expectation.at_least)
    bounds.push_back("at least " + format_quantity(*expectation.at_least, unit));
  if (expectation.at_most)
    bounds.push_back("at most " + format_quantity(*expectation.at_most, unit));
  return fmt::format("{}{} is {}{}", expectation.status ? "status" : expectation.metric,
                     expectation.variant.empty() ? "" : " of " + expectation.variant,
                     listed(bounds), where);
}

/// To ask for a finding that is an error is to ask for the failure that comes with it.
bool has_wanted_status(const Expectation& expectation, const Result& result) {
  if (expectation.status) return result.status == *expectation.status;
  return result.status == Status::ok ||
         std::ranges::any_of(result.findings, [&](const Finding& finding) {
           return finding.kind == expectation.finding && finding.severity == Severity::error;
         });
}

bool has_wanted_finding(const Expectation& expectation, const Result& result) {
  if (expectation.finding == FindingKind::unchecked && find_required_gap(result) != nullptr)
    return true;
  return !expectation.finding || has_finding(result, *expectation.finding);
}

/// Written so that NaN fails.
bool within(const Expectation& expectation, double value) {
  const auto equal = [&](double wanted) {
    return wanted == std::floor(wanted) ? value == wanted
                                        : std::abs(value - wanted) <= 1e-12 * std::abs(wanted);
  };
  return (!expectation.at_least || value >= *expectation.at_least) &&
         (!expectation.at_most || value <= *expectation.at_most) &&
         (!expectation.equals || equal(*expectation.equals));
}

/// A sanitizer that stopped early may have had more to find. That matters unless what it did find
/// settles the expectation.
std::string why_count_is_short(const Expectation& expectation, const Result& result) {
  const Gap* incomplete = find_sanitizer_gap(result);
  if (expectation.metric != metric::sanitizer_findings || incomplete == nullptr) return "";
  const double found = metric_of(result, expectation.metric).value_or(0);
  const double most =
      std::min(expectation.at_most.value_or(INFINITY), expectation.equals.value_or(INFINITY));
  if (found > most || (std::isinf(most) && found > 0 && within(expectation, found))) return "";
  return fmt::format("has no count, since {} did not complete: {}", incomplete->check,
                     incomplete->why);
}

/// A speed-up needs two rows, and one that was skipped or not yet run fails nothing.
bool lacks_only_baseline(const Experiment& experiment, const Expectation& expectation,
                         const Result& result, Rows rows) {
  if (expectation.metric != metric::speedup || !result.seconds) return false;
  const auto same_case = std::ranges::equal_range(rows, result.case_index, {}, &Result::case_index);
  return std::ranges::none_of(same_case, [&](const Result& row) {
    return row.variant == experiment.baseline && row.gpu == result.gpu &&
           row.status != Status::skipped;
  });
}

}  // namespace

bool is_expected_failure(const Experiment& experiment, const Result& result) {
  return is_failure(result.status) &&
         std::ranges::any_of(experiment.expect, [&](const Expectation& expectation) {
           return covers(expectation, result) && has_wanted_status(expectation, result) &&
                  has_wanted_finding(expectation, result);
         });
}

Judgement check_expectation(const Run& run, const Experiment& experiment,
                            const Expectation& expectation, Rows rows) {
  const SubjectInfo& plugin = experiment.subject;
  const auto show = [&](double value) {
    if (expectation.metric == metric::speedup && value < 0.5) return format_speedup(value);
    return format_quantity(value, unit_of_metric(plugin, expectation.metric));
  };
  Judgement judgement{experiment.name, Fulfilment::held, claim_of(expectation, plugin)};
  if (is_for_profiler(run))
    return {experiment.name, Fulfilment::not_checked, judgement.claim,
            "this run used --profile, which checks nothing"};
  std::vector<double> values;
  std::string gap;
  std::set<std::pair<std::size_t, std::string_view>> covered;  // Merged runs can hold a row twice.

  for (const Result& result : rows) {
    if (!covers(expectation, result)) continue;
    covered.emplace(result.case_index, result.variant);
    const auto value = metric_of(result, expectation.metric);
    std::string contrary;
    if (result.status == Status::skipped) {
      gap = result.variant + " was skipped";
    } else if (find_incident(result, Symptom::interrupted) != nullptr) {
      gap = result.variant + " was interrupted";
    } else if (!has_wanted_finding(expectation, result)) {
      contrary = fmt::format("has no such finding, and the status {}", name_of(result.status));
    } else if (!has_wanted_status(expectation, result)) {
      contrary = fmt::format("has the status {}", name_of(result.status));
    } else if (expectation.status || expectation.finding) {
      continue;  // It held, and has no figure to show.
    } else if (const std::string why = why_count_is_short(expectation, result); !why.empty()) {
      contrary = why;
    } else if (!value && lacks_only_baseline(experiment, expectation, result, rows)) {
      gap = fmt::format("the baseline {} did not run", experiment.baseline);
    } else if (!value) {
      contrary = "has no " + expectation.metric;
    } else if (within(expectation, *value)) {
      values.push_back(*value);
      const MetricRange* range = find_named(result.ranges, expectation.metric);
      if (range != nullptr &&
          !(within(expectation, range->least) && within(expectation, range->most)))
        gap = fmt::format("that holds for the mean of {}, but its runs gave {} to {}",
                          result.variant, show(range->least), show(range->most));
    } else {
      contrary = std::isfinite(*value) ? "has " + show(*value) : "has no finite value";
    }
    if (contrary.empty() || judgement.verdict == Fulfilment::failed) continue;
    judgement.verdict = Fulfilment::failed;
    judgement.evidence =
        fmt::format("{} {}{}", result.variant, contrary,
                    experiment.cases > 1 ? " where " + describe_params(plugin, result.params) : "");
  }

  if (judgement.verdict == Fulfilment::failed) return judgement;
  if (covered.empty() || covered.size() < expectation.rows)
    gap = covered.empty() ? "none of its cases ran" : "not all of its cases ran";
  if (!gap.empty()) return {experiment.name, Fulfilment::not_checked, judgement.claim, gap};
  if (!values.empty()) {
    const auto [least, most] = std::ranges::minmax(values);
    judgement.evidence =
        show(least) == show(most) ? show(least) : fmt::format("{} to {}", show(least), show(most));
  }
  return judgement;
}

}  // namespace culab
