#include "judge/judge.hpp"

#include "analyse/derive.hpp"
#include "analyse/limits.hpp"
#include "judge/expectations.hpp"
#include "judge/rules.hpp"

namespace culab {
namespace {

// Within a severity, findings keep the order of their rules. So causes come before their effects.
constexpr std::array fault_rules{
    find_incidents, find_failed_calls,  find_hazards,    find_bad_accesses, find_bad_ending,
    find_mismatch,  find_misused_calls, find_loose_ends, find_false_times,  find_compiler_warnings};
constexpr std::array time_rules{find_debug_build, find_timing_flaws, find_unsteady_time,
                                find_slow_sites};

constexpr std::ptrdiff_t most_of_a_kind = 5;

bool is_ours_to_judge(const Result& row) {
  return row.rules == rules_version;
}

/// Makes a note of a warning that the experiment accepts.
void apply_acceptances(const Experiment& experiment, const Result& row, Finding& finding) {
  for (const Acceptance& acceptance : experiment.accept) {
    if (finding.kind != acceptance.finding || finding.severity != Severity::warning ||
        (!acceptance.variant.empty() && acceptance.variant != row.variant) ||
        (acceptance.line != 0 && acceptance.line != finding.line))
      continue;
    finding.severity = Severity::note;
    finding.accepted = acceptance.why;
  }
}

/// Once for each row is enough.
void tell_how_to_get_lines(const Result& row, Finding& finding) {
  constexpr const char* advice =
      "To get lines, build it with -g -lineinfo, and keep its sources in their place.";
  const auto has_it = [&](const Finding& other) { return contains(other.remedy, advice); };
  const bool could_have_line = finding.origin == Origin::trace ||
                               finding.origin == Origin::sanitizer ||
                               finding.kind == FindingKind::race;
  if (trace_in(row).lacks_lines && could_have_line && finding.line == 0 &&
      std::ranges::none_of(row.findings, has_it))
    finding.remedy = trimmed(finding.remedy + " " + advice);
}

/// Leaves out those that only repeat another, and keeps the worst first. Within a severity, those
/// with a known gain lead.
void add_findings(const Experiment& experiment, Result& row, Findings more) {
  for (Finding& finding : more) {
    apply_acceptances(experiment, row, finding);
    const auto is_like = [&](const Finding& other) {
      return other.kind == finding.kind && other.severity == finding.severity &&
             other.accepted == finding.accepted;
    };
    const auto repeats_it = [&](const Finding& other) {
      return is_like(other) && other.file == finding.file && other.line == finding.line &&
             (finding.line > 0 || other.message == finding.message) &&
             other.command == finding.command;
    };
    if (std::ranges::any_of(row.findings, repeats_it) ||
        std::ranges::count_if(row.findings, is_like) >= most_of_a_kind)
      continue;
    tell_how_to_get_lines(row, finding);
    const auto rank = [](const Finding& one) { return std::pair(one.severity, one.gain == 0); };
    const auto place = std::ranges::upper_bound(row.findings, rank(finding), {}, rank);
    row.findings.insert(place, std::move(finding));
  }
}

Status status_of(const Result& row) {
  if (const Incident* failure = find_failure(row)) return status_after(*failure);
  const Observed ended_well;
  const Observed& observed = row.program ? *row.program : ended_well;
  if (observed.timed_out) return Status::timeout;
  if (observed.killed || trace_in(row).fault) return Status::crashed;
  const auto is_refusal = [](const Finding& finding) {
    return finding.severity == Severity::error && (finding.kind == FindingKind::launch_refused ||
                                                   finding.kind == FindingKind::call_failed);
  };
  if (std::ranges::any_of(row.findings, is_refusal)) return Status::error;
  if (has_finding(row, Severity::error)) return Status::wrong;
  if (!observed.ending.empty()) return Status::error;
  // To be stopped by the user is no fault of the code's.
  const bool never_ended = find_incident(row, Symptom::interrupted) != nullptr && !row.seconds;
  return never_ended ? Status::skipped : Status::ok;
}

/// Whether a probe has shown that its right output proves too little, and no config accepts that.
bool is_refuted(const Experiment& experiment, const Result& row) {
  // A function's caller uses the result at once, and would find it unfinished.
  if (experiment.subject.python && row.timing && row.timing->escaped) return true;
  const bool ignores_inputs = find_incident(row, Symptom::ignores_inputs) != nullptr;
  return std::ranges::any_of(row.findings, [&](const Finding& finding) {
    return finding.severity == Severity::warning &&
           (finding.kind == FindingKind::fragile || finding.origin == Origin::schedules ||
            (finding.kind == FindingKind::cached_work && ignores_inputs));
  });
}

std::string why_not_ok(const Result& row) {
  if (const Incident* failure = find_failure(row)) return message_after(*failure);
  if (has_finding(row, Severity::error))
    return row.findings[0].message +
           (row.output_checked ? " Its output was right, but only by luck." : "");
  if (row.program && !row.program->ending.empty()) return "It " + row.program->ending + ".";
  const Incident* interruption = find_incident(row, Symptom::interrupted);
  return interruption != nullptr ? interruption->text : "";
}

/// The rows of one case.
void judge_times(const Run& run, const Experiment& experiment, std::span<Result> rows) {
  for (Result& row : rows) derive_metrics(experiment, baseline_in(experiment, rows), row);
  for (Result& row : rows) {
    const Card* card = on_device(experiment.subject, row.variant) ? card_of(run, row) : nullptr;
    const Standing standing{row, experiment, card, rows};
    const auto apply = [&](const auto& rule) {
      if (is_ours_to_judge(row)) add_findings(experiment, row, rule(standing));
    };
    std::ranges::for_each(time_rules, apply);
    const bool has_limit = card != nullptr && (!row.program || !row.profiles.empty());
    const Limit limit = has_limit ? find_limit(row, *card) : Limit{};
    row.cause = limit.cause;
    row.limit = limit.words;
    apply(find_slow_kernels);
  }
}

}  // namespace

void judge_row(const Experiment& experiment, Result& row) {
  if (is_ours_to_judge(row)) {
    static_cast<Verdict&>(row) = {};
    for (const auto& rule : fault_rules) add_findings(experiment, row, rule(row));
    add_findings(experiment, row, find_fragility(experiment, row));
    row.status = status_of(row);
    row.verified = row.status == Status::ok && row.output_checked && !is_refuted(experiment, row);
    row.memory_fault = has_memory_fault(row) && on_device(experiment.subject, row.variant);
    if (row.status != Status::ok) {
      row.message = why_not_ok(row);
      row.seconds.reset();
      row.timing.reset();
      row.checks.clear();
      if (row.program) row.metrics.clear();
    }
  }
  row.expected = is_expected_failure(experiment, row);
}

void judge(Run& run) {
  put_in_order(run);
  const auto writable = [&](Rows rows) {
    return std::span(run.results).subspan(rows.data() - run.results.data(), rows.size());
  };
  std::vector<Judgement> judgements;
  for (const Experiment& experiment : run.experiments) {
    const Rows rows = view_of(run, experiment).rows;
    for (Result& row : writable(rows)) judge_row(experiment, row);
    for (const Rows one_case : cases_of(rows)) judge_times(run, experiment, writable(one_case));
    for (const Expectation& expectation : experiment.expect)
      judgements.push_back(check_expectation(run, experiment, expectation, rows));
  }
  if (run.expectations.empty() || std::ranges::any_of(run.results, is_ours_to_judge))
    run.expectations = std::move(judgements);
}

}  // namespace culab
