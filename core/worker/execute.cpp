#include "worker/execute.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "worker/cached_work.hpp"
#include "worker/explain.hpp"
#include "worker/runs.hpp"
#include "worker/timing/timing.hpp"
#include "worker/timing/tracer.hpp"

namespace culab {
namespace {

bool is_timed_on_device(const Contender* contender) {
  return contender->side == Side::device && contender->body.timed != 0;
}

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

/// A variant that fails may have damaged buffers too, or have left a thread that yet will. Then the
/// others start afresh.
bool try_out(Session& session, Contender& contender, const std::function<void()>& work) {
  const std::size_t threads = os::thread_count();
  if (session.attempt(contender, work)) return true;
  const bool left_thread = contender.result.status == Status::wrong && os::thread_count() > threads;
  session.bench.ruined = session.bench.ruined || left_thread || session.workspace.find_damage();
  return false;
}

/// An integer that it left unwritten shows only on another poison, and must not be held against
/// the others.
void run_reference(Session& session, Contender& reference, bool tracing) {
  const std::vector<Contender*> others = session.contenders();
  const bool passed = try_out(session, reference, [&] {
    run_first(session, reference, tracing);
    if (reference.verifier->checked_runs() < 2) run_again(session, reference);
  });
  const bool tried_again = session.bench.ruined && !reference.helper;
  if (passed || tried_again || !is_failure(reference.result.status)) return;
  for (Contender* other : others) {
    session.turn_away(*other, fmt::format("Its reference '{}' failed. {}", reference.result.variant,
                                          reference.result.message));
  }
}

void run_references(Session& session, bool tracing) {
  for (Contender* contender : session.contenders()) {
    if (contender->helper) contender->body.timed = 0;
    if (gives_expected_values(session, *contender)) run_reference(session, *contender, tracing);
    contender->out = contender->out || contender->helper;
  }
}

void verify(Session& session, Side side, bool tracing) {
  for (Contender* contender : session.contenders()) {
    if (contender->side == side && !contender->verifier)
      try_out(session, *contender, [&] { run_first(session, *contender, tracing); });
  }
}

/// The first variant whose census rules out kernel records, if any does.
std::string find_need_for_events(Session& session) {
  std::map<std::string, Census> all = session.job.census;
  for (const Contender* contender : session.contenders()) {
    if (contender->census) all[contender->result.variant] = *contender->census;
  }
  for (const auto& [variant, census] : all) {
    if (on_device(session.bench.library.info, variant) && !suits_kernel_timer(census))
      return variant;
  }
  return "";
}

TimerChoice choose_timer(Session& session, bool tracing, const std::string& why_not) {
  const Timer asked = session.job.measure.timer;
  if (asked == Timer::events || asked == Timer::wall) return {asked};
  if (asked == Timer::kernel && tracing) return {Timer::kernel};
  const std::string needy = find_need_for_events(session);
  if (tracing && needy.empty()) return {Timer::kernel};
  return {Timer::events, why_not, needy};
}

/// Tracing slows many launches for good, so the case moves to another worker. A slow variant of few
/// launches stays: tracing does not disturb it, and verifying it again would cost one of its runs.
void hand_over(Session& session) {
  for (Contender* contender : session.contenders()) {
    const auto& census = contender->census;
    const bool stays = census ? suits_kernel_timer(*census) && is_slow(session, census->gpu_seconds)
                              : contender->verifier.has_value();
    if (!stays) session.defer(*contender);
  }
}

void run_bare(Session& session) {
  for (Contender* contender : session.contenders())
    session.attempt(*contender, [&] { run_first(session, *contender, false); });
}

void verify_and_time(Session& session) {
  const Job& job = session.job;
  const bool wants_census =
      job.mode == Mode::measure && std::ranges::any_of(session.contenders(), is_timed_on_device);
  const std::string why_not = wants_census ? start_tracing() : "";
  const bool tracing = wants_census && why_not.empty();
  session.bench.traced |= tracing;

  seal_inputs(session);
  if (tracing) trace_calls(true);
  run_references(session, tracing);
  verify(session, Side::device, tracing);
  if (tracing) trace_calls(false);

  const TimerChoice choice = choose_timer(session, tracing, why_not);
  const bool moves = tracing && choice.timer != Timer::kernel &&
                     std::ranges::any_of(session.contenders(), is_timed_on_device);
  if (moves) hand_over(session);
  verify(session, Side::host, false);
  if (job.mode == Mode::decoy) return;

  session.later_run = true;
  for (Contender* contender : session.contenders())
    contender->conditions = conditions_for(choice.timer, job.measure.cache, contender->census);
  if (job.trial) return time_trial(session, choice, *job.trial);
  if (job.mode != Mode::verify) time_contenders(session, choice, job.measure);
  for (const auto step : {verify_again, look_for_cached_work}) {
    for (Contender* contender : session.contenders()) {
      if (contender->body.timed != 0)
        try_out(session, *contender, [&] { step(session, *contender); });
    }
  }
}

}  // namespace

void execute(Session& session) {
  is_unchecked(session.job.mode) ? run_bare(session) : verify_and_time(session);
  while (session.job.trial && session.move_to_next_trial()) verify_and_time(session);
  if (session.job.mode == Mode::explain) explain_contenders(session);
  session.later_run = false;
  session.bench.channel.announce({});
}

}  // namespace culab
