// Verify, time, and verify again.

#include <fmt/format.h>

#include <algorithm>

#include "worker/steps.hpp"
#include "worker/timing/timing.hpp"
#include "worker/timing/tracer.hpp"

namespace culab {
namespace {

bool is_timed_on_device(const VariantState* variant) {
  return variant->side == Side::device && variant->body.timed != 0;
}

/// An integer that it left unwritten shows only on another poison, and must not be held against
/// the others.
void run_reference(Session& session, VariantState& reference, bool tracing) {
  const std::vector<VariantState*> others = session.active_variants();
  const bool passed = attempt_or_retire_worker(session, reference, [&] {
    run_first(session, reference, tracing);
    if (reference.verifier->checked_runs() < 2) run_again(session, reference);
  });
  const bool will_be_retried = session.worker.ruined && !reference.helper;
  const Incident* failure = find_failure(reference.evidence);
  if (passed || will_be_retried || failure == nullptr || failure->symptom == Symptom::cannot_run)
    return;
  for (VariantState* other : others) {
    session.fail_blamelessly(
        *other, fmt::format("Its reference '{}' failed. {}", reference.name(), failure->text));
  }
}

void verify(Session& session, Side side, bool tracing) {
  for (VariantState* variant : session.active_variants()) {
    if (variant->side == side && !variant->verifier)
      attempt_or_retire_worker(session, *variant, [&] { run_first(session, *variant, tracing); });
  }
}

/// The first variant whose census rules out kernel records, if any does.
std::string find_need_for_events(Session& session) {
  std::map<std::string, Census> all = session.job.census;
  for (const VariantState* variant : session.active_variants()) {
    if (variant->census) all[variant->name()] = *variant->census;
  }
  for (const auto& [name, census] : all) {
    if (on_device(session.worker.library.info, name) && !suits_kernel_timer(census)) return name;
  }
  return "";
}

TimerChoice choose_timer(Session& session, bool tracing, const std::string& why_not) {
  const Timer asked = session.job.measure.timer;
  if (asked == Timer::events || asked == Timer::wall) return {asked};
  if (asked == Timer::kernel && tracing) return {Timer::kernel};
  const std::string needs_events = find_need_for_events(session);
  if (tracing && needs_events.empty()) return {Timer::kernel};
  return {Timer::events, why_not, needs_events};
}

/// Tracing slows many launches for good, so the case moves to another worker. A slow variant of few
/// launches stays: tracing does not disturb it, and verifying it again would cost one of its runs.
void defer_to_untraced_worker(Session& session) {
  for (VariantState* variant : session.active_variants()) {
    const auto& census = variant->census;
    const bool stays = census ? suits_kernel_timer(*census) && is_slow(session, census->gpu_seconds)
                              : variant->verifier.has_value();
    if (!stays) session.defer(*variant);
  }
}

void run_bare(Session& session) {
  for (VariantState* variant : session.active_variants())
    session.attempt(*variant, [&] { run_unchecked(session, *variant); });
}

void verify_and_time(Session& session) {
  const Job& job = session.job;
  const bool wants_census = job.mode == Mode::measure &&
                            std::ranges::any_of(session.active_variants(), is_timed_on_device);
  const std::string why_not = wants_census ? start_tracing() : "";
  const bool tracing = wants_census && why_not.empty();
  session.worker.traced |= tracing;

  seal_inputs(session);
  if (tracing) trace_calls(true);
  if (job.mode == Mode::verify && session.runs_on(Side::device)) watch_launches();
  run_references(session, tracing);
  verify(session, Side::device, tracing);
  if (tracing) trace_calls(false);

  const TimerChoice choice = choose_timer(session, tracing, why_not);
  const bool moves = tracing && choice.timer != Timer::kernel &&
                     std::ranges::any_of(session.active_variants(), is_timed_on_device);
  if (moves) defer_to_untraced_worker(session);
  verify(session, Side::host, false);
  if (job.mode == Mode::decoy) return;

  session.later_run = true;
  for (VariantState* variant : session.active_variants()) {
    variant->conditions = conditions_for(choice.timer, job.measure.cache, variant->census);
    variant->conditions.patient = session.functions && variant->census && !variant->census->waits;
  }
  if (job.trial) return time_trial(session, choice, *job.trial);
  if (job.mode != Mode::verify) time_variants(session, choice, job.measure);
  for_each_timed(session, verify_again);
  if (session.functions) return verify_on_new_inputs(session);
  for_each_timed(session, look_for_cached_work);
}

}  // namespace

void seal_inputs(Session& session) {
  for (const Side side : {Side::device, Side::host}) {
    // Reading the host's copies again would take longer than a trial on the GPU.
    if (session.runs_on(side) || (side == Side::host && !session.job.trial))
      session.workspace.seal_inputs(side);
  }
  if (const auto damage = session.workspace.find_damage())
    throw damage->reworded(
        fmt::format("This was in the case's set-up, not in a variant. {}", damage->what()));
}

bool attempt_or_retire_worker(Session& session, VariantState& variant,
                              const std::function<void()>& work) {
  const std::size_t threads = os::thread_count();
  if (session.attempt(variant, work)) return true;
  const Incident* failure = find_failure(variant.evidence);
  const bool left_thread =
      failure != nullptr && is_wrong_result(failure->symptom) && os::thread_count() > threads;
  session.worker.broken |= left_thread;
  session.worker.ruined = session.worker.ruined || left_thread || session.workspace.find_damage();
  return false;
}

void for_each_timed(Session& session, const std::function<void(Session&, VariantState&)>& step) {
  for (VariantState* variant : session.active_variants()) {
    if (variant->body.timed != 0)
      attempt_or_retire_worker(session, *variant, [&] { step(session, *variant); });
  }
}

void run_references(Session& session, bool tracing) {
  for (VariantState* variant : session.active_variants()) {
    if (variant->helper) variant->body.timed = 0;
    if (session.is_reference(*variant)) run_reference(session, *variant, tracing);
    variant->dropped = variant->dropped || variant->helper;
  }
}

void execute(Session& session) {
  require_inputs_as_asked(session);
  if (is_probe(session.job.mode)) {
    probe_variants(session);
  } else if (is_unchecked(session.job.mode)) {
    run_bare(session);
  } else {
    verify_and_time(session);
  }
  while (session.job.trial && session.move_to_next_trial()) verify_and_time(session);
  if (session.job.mode == Mode::explain) explain_variants(session);
  session.later_run = false;
  session.worker.channel.announce({});
}

}  // namespace culab
