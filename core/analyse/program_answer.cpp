// The sentences that open the report on an experiment's programs.

#include <fmt/format.h>

#include <algorithm>

#include "analyse/answer_parts.hpp"

namespace culab {
namespace {

constexpr std::size_t most_sentences = 6;

/// An unexpected failure, then any, then a warning; among equals, the first that has one of those
/// or else the last, which in a sweep is the largest as a rule.
const Result* most_telling(const View& view, const std::string& variant) {
  const auto rank = [](const Result& result) {
    return std::tuple(result.status != Status::skipped,
                      is_failure(result.status) && !result.expected, is_failure(result.status),
                      has_finding(result, Severity::warning));
  };
  const Result* best = nullptr;
  for (const Result& result : view.rows) {
    if (result.variant != variant) continue;
    const bool clean = result.status == Status::ok && !has_finding(result, Severity::warning);
    if (best == nullptr || rank(result) > rank(*best) || (clean && rank(result) == rank(*best)))
      best = &result;
  }
  return best;
}

std::string tell_times(const View& view, const Result& result, const Style& style) {
  const auto time = metric_of(result, metric::time);
  Strings parts{time ? "takes " + format_quantity(*time, Unit::seconds)
                     : "was paused and so has no time"};
  if (const auto kernels = metric_of(result, metric::kernel_time); kernels > 0)
    parts[0] += fmt::format(", with {} in kernels", format_quantity(*kernels, Unit::seconds));
  Strings figures;
  for (const MetricInfo& metric : view.experiment.subject.metrics) {
    const auto value = metric_of(result, metric.name);
    if (!value) continue;
    figures.push_back(style.text(metric.name) + " = " + format_quantity(*value, Unit::none));
    if (const MetricRange* range = find_named(result.ranges, metric.name))
      figures.back() += fmt::format(" (the mean of runs from {} to {})",
                                    format_quantity(range->least, Unit::none),
                                    format_quantity(range->most, Unit::none));
  }
  if (!figures.empty()) parts.push_back("gives " + listed(figures));
  return join(parts, ", and ");
}

std::string tell_match(const View& view, const Result& result, const Style& style) {
  const std::string& reference = result.match->reference;
  std::string told = reference == result.variant
                         ? "gives the same output as before"
                         : "gives the same output as " + style.name(reference);
  if (result.match->tolerated > 0) told += ", to within " + describe_tolerated(*result.match);
  if (!result.match->left_out.empty()) told += ", apart from some values that were left out";
  if (!result.tuned.empty())
    told = fmt::format("is fastest with {}, and {}",
                       style.text(describe_params(view.experiment.subject, result.tuned)), told);
  const auto speedup = kernel_speedup_of(result);
  if (!speedup) return told;
  if (is_level(*speedup)) return told + ". Its kernels are not measurably faster or slower";
  return fmt::format("{}. Its kernels are {:.2f}× {}", told, factor_of(*speedup),
                     speedup->estimate > 1 ? "faster" : "slower");
}

/// The first finding of that severity, after `lead`. A note is told only if it has a line.
std::string tell_first(const Result& result, Severity severity, const std::string& lead,
                       const Style& style) {
  for (const Finding& finding : result.findings) {
    if (finding.severity == severity && (severity != Severity::note || finding.line > 0))
      return lead + tell_finding(finding, style);
  }
  return "";
}

std::string tell(const View& view, const Result& result, const Style& style) {
  const std::string who = with_case(view, result, style) + style.name(result.variant);
  if (find_incident(result, Symptom::interrupted) != nullptr &&
      !has_finding(result, Severity::error))
    return fmt::format(
        "{} was interrupted{}.", who,
        result.seconds ? ". In the runs that had finished, it " + tell_times(view, result, style)
                       : "");
  if (result.status == Status::skipped)
    return fmt::format("{} was skipped. {}", who, style.text(first_sentence(result.message)));
  if (is_failure(result.status))
    return with_case(view, result, style) + tell_failure(result, style) +
           tell_first(result, Severity::warning, " ⚠ ", style);
  std::string verdict = " No fault was found.";
  if (find_gap(result, "reference") != nullptr && !find_gap(result, "reference")->optional)
    verdict = " Its output could not be verified.";
  else if (find_required_gap(result) != nullptr)
    verdict = " No fault was found, but some checks were not made.";
  if (has_finding(result, Severity::warning))
    verdict = tell_first(result, Severity::warning, " ⚠ ", style);
  else if (result.profiles.empty() && view.experiment.variants.size() == 1)
    verdict += tell_first(result, Severity::note, " Note at ", style);
  if (!result.profiles.empty())
    verdict += fmt::format(" Its longest kernel, {}, is limited by {}.",
                           style.name(result.profiles[0].kernel.name), style.text(result.limit));
  if (!result.verified)
    return fmt::format("{} {}.{}", who, tell_times(view, result, style), verdict);
  return fmt::format("{} {}. The whole process {}.{}", who, tell_match(view, result, style),
                     tell_times(view, result, style), verdict);
}

}  // namespace

std::string answer_for_programs(const View& view, const Style& style) {
  Picked rows;
  for (const std::string& variant : view.experiment.variants) {
    if (const Result* result = most_telling(view, variant)) rows.push_back(result);
  }
  // No failure may be left out for a program that is fine.
  if (rows.size() > most_sentences)
    std::ranges::stable_partition(rows, [](const Result* row) { return is_failure(row->status); });
  Strings sentences;
  for (const Result* row : rows) sentences.push_back(tell(view, *row, style));
  if (sentences.size() > most_sentences) {
    sentences.resize(most_sentences);
    sentences.emplace_back("The table has the rest.");
  }
  return sentences.empty() ? "Not run." : join(sentences, " ");
}

}  // namespace culab
