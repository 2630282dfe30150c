#include "worker/execute.hpp"

#include <algorithm>
#include <span>

#include "worker/timing.hpp"
#include "worker/tracer.hpp"

namespace culab {
namespace {

bool writes(const culab_body& body, const Buffer& buffer) {
  return body.write_count == 0 ||
         std::ranges::count(std::span(body.writes, body.write_count), buffer.spec().id) > 0;
}

Work work_of(const Session& session, const culab_body& body) {
  Work work{body.bytes, body.flops};
  for (const Buffer& buffer : session.buffers) {
    if (buffer.spec().role != CULAB_REFERENCE)
      work.footprint += static_cast<double>(buffer.bytes());
  }
  return work;
}

void check_output(Session& session, Contender& contender) {
  for (const Buffer& buffer : session.buffers) buffer.check_guards(contender.side);
  for (const Buffer& buffer : session.buffers) {
    if (!buffer.has_expectation() || !writes(contender.body, buffer)) continue;
    buffer.check_values(contender.side);
    contender.result.verified = true;
  }
  if (contender.body.check != nullptr) {
    session.run_check(contender);
    contender.result.verified = true;
  }
}

void run_first(Session& session, Contender& contender, bool tracing) {
  if (contender.body.run == nullptr)
    throw Failure(Status::skipped, "The plugin does not offer this variant in this case.");
  const bool device = contender.side == Side::device;
  contender.result.work = work_of(session, contender.body);
  session.bench.channel.announce({contender.result.variant, true});

  for (const Buffer& buffer : session.buffers) {
    if (!session.job.bare &&
        (writes(contender.body, buffer) || buffer.spec().role != CULAB_OUTPUT)) {
      buffer.prepare(contender.side);
    }
  }
  if (device) synchronize();
  if (tracing) take_records();

  const double start = os::now();
  session.run_body(contender, device ? session.bench.gpu().stream() : nullptr);
  if (device) synchronize();
  contender.first_run_seconds = os::now() - start;

  if (tracing) contender.census = count_launches(take_records());
  if (!session.job.bare) check_output(session, contender);
}

void verify(Session& session, Side side, bool tracing) {
  for (Contender* contender : session.contenders()) {
    if (contender->side != side) continue;
    if (session.attempt(*contender, [&] { run_first(session, *contender, tracing); }) ||
        session.bench.ruined)
      continue;
    // The next variant must not get the blame for what this one did to the guards.
    for (const Buffer& buffer : session.buffers) buffer.mend_guards(side);
  }
}

bool needs_events(const Contender* contender) {
  return contender->census && !suits_kernel_timer(*contender->census);
}

/// Tracing slows many launches for good, so the case moves to another worker. A slow variant of few
/// launches stays: tracing does not disturb it, and verifying it again would cost one of its runs.
void hand_over(Session& session) {
  for (Contender* contender : session.contenders()) {
    const bool slow = contender->first_run_seconds > session.job.measure.max_time;
    if (!slow || needs_events(contender)) session.defer(*contender);
  }
}

}  // namespace

void execute(Session& session) {
  const Job& job = session.job;
  const auto is_timed = [](const Contender* contender) {
    return contender->side == Side::device && contender->body.timed != 0;
  };

  bool tracing = traces(job) && std::ranges::any_of(session.contenders(), is_timed);
  const std::string fallback = tracing ? start_tracing() : "";
  tracing &= fallback.empty();
  session.bench.traced |= tracing;

  verify(session, Side::device, tracing);
  Timer timer = job.measure.timer == Timer::wall ? Timer::wall
                : tracing                        ? Timer::kernel
                                                 : Timer::events;
  if (tracing && job.measure.timer == Timer::automatic &&
      std::ranges::any_of(session.contenders(), needs_events)) {
    timer = Timer::events;
    hand_over(session);
  }
  verify(session, Side::host, false);

  if (!job.bare) time_contenders(session, timer, fallback);
  session.bench.channel.announce({});
}

}  // namespace culab
