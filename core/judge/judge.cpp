#include "judge/judge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "analyse/causes.hpp"
#include "analyse/limits.hpp"
#include "analyse/tuning.hpp"
#include "analyse/view.hpp"
#include "judge/expectations.hpp"
#include "judge/findings.hpp"
#include "judge/kernel_notes.hpp"
#include "judge/warnings.hpp"

namespace culab {
namespace {

void derive_from_trace(Result& result) {
  if (result.status != Status::ok || !result.program || !result.program->trace) return;
  const ProgramTrace& trace = *result.program->trace;
  if (trace.partial) return;
  result.metrics[metric::kernel_time] = trace.kernel_seconds;
  result.metrics[metric::copy_time] = trace.copy_seconds;
  result.metrics[metric::launches] = static_cast<double>(trace.launches);
}

void derive_from_counters(Result& result) {
  if (result.status != Status::ok || result.profiles.empty()) return;
  for (const BuiltInMetric& metric : built_in_metrics()) {
    if (metric.needs == Needs::counters)
      result.metrics[metric.name] = metric.from_counters(result.profiles[0].counters);
  }
}

const Card* card_under(const Run& run, const Experiment& experiment, const Result& result) {
  return on_device(experiment.subject, result.variant) ? card_of(run, result) : nullptr;
}

void derive(const Run& run, const Experiment& experiment, const Result* baseline, Result& result) {
  std::erase_if(result.metrics, [](const auto& entry) { return find_built_in(entry.first); });
  if (const auto speedup = speedup_over(baseline, result))
    result.metrics[metric::speedup] = speedup->estimate;
  if (result.seconds) {
    const double seconds = result.metrics[metric::time] = result.seconds->estimate;
    if (result.work.bytes > 0 && seconds > 0)
      result.metrics[metric::bandwidth] = result.work.bytes / seconds;
    if (result.work.flops > 0 && seconds > 0)
      result.metrics[metric::flops] = result.work.flops / seconds;
  }

  if (const auto gain = result.tuning ? gain_of(*result.tuning) : std::nullopt)
    result.metrics[metric::gain] = gain->estimate;
  if (!result.checks.empty()) {
    result.metrics[metric::largest_error] =
        std::ranges::max(result.checks, {}, &Check::largest_error).largest_error;
  }

  double complaints = 0;
  for (const Diagnosis& diagnosis : result.diagnoses) {
    if (std::ranges::count(experiment.sanitize, diagnosis.pass) > 0)
      complaints += static_cast<double>(diagnosis.complaints.size());
  }
  const bool all_ran = !result.diagnoses.empty() && find_incomplete(result.diagnoses) == nullptr;
  if (complaints > 0 || (all_ran && !experiment.sanitize.empty()))
    result.metrics[metric::sanitizer_findings] = complaints;

  derive_from_counters(result);
  const Card* card = card_under(run, experiment, result);
  if (experiment.subject.program) {
    derive_from_trace(result);
  } else {
    derive_findings(result, card);
  }
  const bool has_limit = card != nullptr && (!result.program || !result.profiles.empty());
  const Limit limit = has_limit ? find_limit(result, *card) : Limit{};
  result.cause = limit.cause;
  result.limit = limit.words;
  if (card != nullptr) derive_kernel_notes(result, *card);
  note_debug_build(experiment, result);
  apply_acceptances(experiment, result);
  result.expected = is_expected_failure(experiment, result);
}

}  // namespace

void judge(Run& run) {
  put_in_order(run);
  run.expectations.clear();
  const auto writable = [&](Rows rows) {
    return std::span(run.results).subspan(rows.data() - run.results.data(), rows.size());
  };
  for (const Experiment& experiment : run.experiments) {
    const Rows rows = view_of(run, experiment).rows;
    for (const Rows one_case : cases_of(rows)) {
      for (Result& result : writable(one_case))
        derive(run, experiment, baseline_in(experiment, one_case), result);
      for (Result& result : writable(one_case)) {
        if (!experiment.subject.program)
          result.warnings =
              find_warnings(result, one_case, experiment, card_under(run, experiment, result));
      }
    }
    for (const Expectation& expectation : experiment.expect) {
      Judgement& judgement =
          run.expectations.emplace_back(check_expectation(experiment, expectation, rows));
      if (has(run.options, "--profile"))
        judgement = {experiment.name, Fulfilment::not_checked, judgement.claim,
                     "this run was for a profiler"};
    }
  }
}

bool Totals::any_ran() const {
  return std::accumulate(statuses.begin(), statuses.end(), std::size_t{0}) > of(Status::skipped);
}

Totals totals_of(const Run& run, std::string_view experiment) {
  Totals totals;
  for (const Result& result : run.results) {
    if (!experiment.empty() && result.experiment != experiment) continue;
    ++totals.statuses.at(static_cast<std::size_t>(result.status));
    totals.unexpected_failures += is_failure(result.status) && !result.expected ? 1 : 0;
  }
  for (const Judgement& judgement : run.expectations) {
    if (experiment.empty() || judgement.experiment == experiment)
      ++totals.verdicts.at(static_cast<std::size_t>(judgement.verdict));
  }
  return totals;
}

std::string describe_statuses(const Totals& totals) {
  Strings parts;
  for (std::size_t i = 0; i < totals.statuses.size(); ++i) {
    const auto status = static_cast<Status>(i);
    if (totals.of(status) == 0) continue;
    parts.push_back(fmt::format(
        "{} {}{}", format_whole(static_cast<std::int64_t>(totals.of(status))), name_of(status),
        is_failure(status) && totals.unexpected_failures == 0 ? " (as expected)" : ""));
  }
  return parts.empty() ? "no results" : join(parts, ", ");
}

std::string describe_verdicts(const Totals& totals) {
  Strings parts;
  for (const auto& [verdict, word] : {std::pair{Fulfilment::failed, "failed"},
                                      {Fulfilment::held, "held"},
                                      {Fulfilment::not_checked, "not checked"}}) {
    const std::size_t count = totals.of(verdict);
    if (count > 0)
      parts.push_back(fmt::format(
          "{} {}", parts.empty() ? count_of(count, "expectation") : std::to_string(count), word));
  }
  return join(parts, ", ");
}

}  // namespace culab
