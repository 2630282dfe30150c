// Gets a row for every variant of a job, whatever the code does to its processes, and blames only
// the variant that is at fault.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "execute/executor.hpp"

namespace culab {
namespace {

const Evidence* find_row(const Outcome& outcome, const std::string& variant) {
  const auto found = std::ranges::find(outcome.rows, variant, &Evidence::variant);
  return found != outcome.rows.end() ? &*found : nullptr;
}

void append(Outcome& outcome, Outcome more) {
  std::ranges::move(more.rows, std::back_inserter(outcome.rows));
  outcome.deferred.merge(more.deferred);
}

/// It falls on the variant that was running. If none of the job's was, it falls on all that are
/// left.
void blame(const Job& job, Incident lost, Attempt& attempt) {
  const std::string& running = attempt.running;
  const bool outside = running.empty() || find_row(attempt, running) != nullptr;
  const bool in_reference = !outside && !has(job.variants, running);
  if (lost.symptom == Symptom::timed_out) lost.text += " If it is only slow, raise 'timeout'.";
  if (outside) lost.text += " This was in the case's set-up or clean-up, not in a variant.";
  if (in_reference)
    lost = {Symptom::gave_up, fmt::format("Its reference '{}' failed. {}", running, lost.text)};
  for (const std::string& variant : job.variants) {
    if (outside || in_reference ? find_row(attempt, variant) == nullptr : variant == running)
      attempt.rows.push_back({variant, {lost}});
  }
}

bool has_crashed(const Evidence& row) {
  return find_incident(row, Symptom::process_died) != nullptr ||
         find_incident(row, Symptom::gpu_fault) != nullptr;
}

/// A crash may be the work of whatever ran before it in that process.
std::vector<Evidence> take_doubtful_crashes(Attempt& attempt) {
  std::vector<Evidence> doubtful;
  std::erase_if(attempt.rows, [&](const Evidence& row) {
    const bool ran_alone = attempt.started.empty() || attempt.started == std::set{row.variant};
    if (!has_crashed(row) || (ran_alone && !attempt.reused_process)) return false;
    doubtful.push_back(row);
    return true;
  });
  return doubtful;
}

Outcome run_afresh(Executor& executor, Job job, Strings variants) {
  job.variants = std::move(variants);
  executor.start_afresh();
  return run_to_end(executor, std::move(job));
}

Outcome retry(Executor& executor, const Job& job, const std::vector<Evidence>& crashes) {
  Strings variants;
  for (const Evidence& crash : crashes) variants.push_back(crash.variant);
  Outcome outcome = run_afresh(executor, job, variants);
  for (Evidence& row : outcome.rows) {
    if (find_failure(row) != nullptr) continue;
    row.incidents.push_back(
        {Symptom::crashed_after_others,
         "It passed in a fresh process, after crashing in one that had run other code. " +
             find_failure(crashes[0])->text});
  }
  return outcome;
}

Outcome retry_after_leak(Executor& executor, const Job& job, const Attempt& failed) {
  Outcome outcome = run_afresh(executor, job, job.variants);
  for (Evidence& row : outcome.rows) {
    const Evidence* before = find_row(failed, row.variant);
    if (find_failure(row) != nullptr || before == nullptr || find_failure(*before) == nullptr)
      continue;
    row.incidents.push_back(
        {Symptom::starved_by_leaks,
         fmt::format(
             "It needed a fresh process, because earlier cases had leaked {} of GPU memory.",
             format_quantity(failed.leaked, Unit::bytes))});
  }
  return outcome;
}

/// Times each variant alone to find who did the damage, and then the others together again.
Outcome isolate(Executor& executor, const Job& job, const std::string& damage) {
  Outcome outcome;
  for (const std::string& variant : job.variants)
    append(outcome, run_afresh(executor, job, {variant}));
  const auto passed = [](const Evidence& row) { return find_failure(row) == nullptr; };
  if (std::ranges::all_of(outcome.rows, passed)) {
    for (Evidence& row : outcome.rows) {
      row.incidents.push_back({Symptom::damage_together,
                               "One of the variants corrupted memory while they were timed "
                               "together, but none did when it was timed alone. " +
                                   damage});
    }
    return outcome;
  }
  Strings innocent;
  for (const Evidence& row : outcome.rows) {
    if (passed(row)) innocent.push_back(row.variant);
  }
  std::erase_if(outcome.rows, passed);
  append(outcome, run_afresh(executor, job, innocent));
  return outcome;
}

}  // namespace

Attempt run_once(Executor& executor, const Job& job) {
  Attempt attempt = executor.attempt(job);
  if (attempt.lost) blame(job, *attempt.lost, attempt);
  for (Evidence& row : attempt.rows)
    row.output += std::exchange(attempt.printed[""], "") + attempt.printed[row.variant];
  return attempt;
}

/// Retries call this again. That ends, since each has a fresh process or fewer variants, and what
/// one variant does in a fresh process is final.
Outcome run_to_end(Executor& executor, Job job) {
  Outcome outcome;
  while (!job.variants.empty()) {
    Attempt last = run_once(executor, job);
    if (last.reused_process && last.leaked > 0) {
      append(outcome, retry_after_leak(executor, job, last));
      break;
    }
    std::erase_if(job.variants, [&](const std::string& variant) {
      return last.deferred.contains(variant) || find_row(last, variant) != nullptr;
    });

    const std::vector<Evidence> suspects = take_doubtful_crashes(last);
    if (last.started.empty() && !suspects.empty()) {
      append(outcome, retry(executor, job, suspects));
    } else {
      for (const Evidence& suspect : suspects) append(outcome, retry(executor, job, {suspect}));
    }
    if (!last.unblamed.empty())
      append(outcome, isolate(executor, std::exchange(job, {}), last.unblamed));
    append(outcome, std::move(last));
  }
  return outcome;
}

}  // namespace culab
