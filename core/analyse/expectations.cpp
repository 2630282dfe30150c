#include "analyse/expectations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "analyse/view.hpp"

namespace culab {
namespace {

std::string claim_of(const Expectation& expectation, const PluginInfo& plugin) {
  const Unit unit = unit_of_metric(plugin, expectation.metric);
  Strings bounds;
  if (expectation.status) bounds.emplace_back(name_of(*expectation.status));
  if (expectation.equals) bounds.push_back(format_quantity(*expectation.equals, unit));
  if (expectation.at_least)
    bounds.push_back("at least " + format_quantity(*expectation.at_least, unit));
  if (expectation.at_most)
    bounds.push_back("at most " + format_quantity(*expectation.at_most, unit));
  return fmt::format(
      "{}{} is {}{}", expectation.status ? "status" : expectation.metric,
      expectation.variant.empty() ? "" : " of " + expectation.variant, listed(bounds),
      expectation.where.empty() ? "" : " where " + describe_params(plugin, expectation.where));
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

}  // namespace

Judgement judge(const Experiment& experiment, const Expectation& expectation,
                std::span<Result> rows) {
  const PluginInfo& plugin = experiment.plugin;
  const auto show = [&](double value) {
    return format_quantity(value, unit_of_metric(plugin, expectation.metric));
  };
  Judgement judgement{experiment.name, Verdict::held, claim_of(expectation, plugin)};
  std::vector<double> values;
  std::string gap;
  std::set<std::pair<std::size_t, std::string_view>> covered;  // Merged runs can hold a row twice.

  for (Result& result : rows) {
    if (!covers(expectation, result.params, result.variant)) continue;
    covered.emplace(result.case_index, result.variant);
    const auto value = metric_of(result, expectation.metric);
    std::string contrary;
    if (result.status == Status::skipped) {
      gap = result.variant + " was skipped";
    } else if (result.status != expectation.status.value_or(Status::ok)) {
      contrary = fmt::format("has the status {}", name_of(result.status));
    } else if (expectation.status) {
      result.expected = is_failure(result.status);
    } else if (!value) {
      gap = fmt::format("{} has no {}", result.variant, expectation.metric);
    } else if (within(expectation, *value)) {
      values.push_back(*value);
    } else {
      contrary = std::isfinite(*value) ? "has " + show(*value) : "has no finite value";
    }
    if (contrary.empty() || judgement.verdict == Verdict::failed) continue;
    judgement.verdict = Verdict::failed;
    judgement.evidence =
        fmt::format("{} {}{}", result.variant, contrary,
                    experiment.cases > 1 ? " where " + describe_params(plugin, result.params) : "");
  }

  if (judgement.verdict == Verdict::failed) return judgement;
  if (covered.empty() || covered.size() < expectation.rows)
    gap = covered.empty() ? "none of its cases ran" : "not all of its cases ran";
  if (!gap.empty()) return {experiment.name, Verdict::not_checked, judgement.claim, gap};
  if (!values.empty()) {
    const auto [least, most] = std::ranges::minmax(values);
    judgement.evidence =
        show(least) == show(most) ? show(least) : fmt::format("{} to {}", show(least), show(most));
  }
  return judgement;
}

}  // namespace culab
