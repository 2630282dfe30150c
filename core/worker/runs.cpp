#include "worker/runs.hpp"

#include <algorithm>

#include "worker/profiler_range.hpp"
#include "worker/timing/tracer.hpp"

namespace culab {
namespace {

constexpr double least_slow = 0.01;
constexpr int runs_to_warm_host = 4;
constexpr int least_runs_after_timing = 2, most_runs_after_timing = 30;
constexpr double time_after_timing = 2e-3;  // For further runs, each a chance to see a race.

Duty duty_of(Session& session, Contender& contender) {
  const culab_body& body = contender.body;
  Duty duty{contender.result.variant, contender.side};
  if (body.writes != nullptr) {
    duty.writes.insert(body.writes, body.writes + body.write_count);
  } else {
    for (const Buffer& buffer : session.workspace.buffers) duty.writes.insert(buffer.spec().id);
  }
  if (body.check == nullptr) return duty;
  duty.own_check = [&] {
    session.run_check(contender);
    if (contender.side == Side::device) synchronize();
  };
  return duty;
}

Work work_of(const Session& session, const culab_body& body) {
  Work work{.bytes = body.bytes,
            .flops = body.flops,
            .arithmetic = static_cast<Arithmetic>(body.arithmetic)};
  for (const Buffer& buffer : session.workspace.buffers) {
    if (!buffer.has_starting_values() && buffer.spec().role != CULAB_OUTPUT) continue;
    const auto bytes = static_cast<double>(buffer.bytes());
    work.footprint += bytes;
    if (buffer.has_starting_values()) work.inputs += bytes;
    const Scalar type = scalar_of(buffer.spec());
    const int width = type.kind == Scalar::opaque ? 1 : static_cast<int>(type.bytes);
    if (work.narrowest == 0 || width < work.narrowest) work.narrowest = width;
  }
  return work;
}

/// `seconds` gets what the run took on the host's clock.
Verifier::Run runner(Session& session, Contender& contender, Stopwatch::Request request,
                     double* seconds = nullptr) {
  return [&session, &contender, request, seconds](Poison poison) mutable {
    session.bench.channel.announce({contender.result.variant, !session.later_run});
    if (contender.side == Side::device) synchronize();
    const double start = os::now();
    if (contender.side == Side::host) {
      session.run_body(contender, nullptr);
    } else {
      request.shared_poison = byte_of(poison);
      session.bench.stopwatch().rehearse(
          request, [&](cudaStream_t stream) { session.run_body(contender, stream); });
    }
    if (seconds != nullptr) *seconds = os::now() - start;
  };
}

TracedRun last_run(const Trace& trace) {
  const std::vector<TracedRun> runs = find_runs(trace);
  if (runs.empty()) throw Failure(Status::error, "CUPTI lost kernel records.");
  if (has_late_launch(trace, runs.back())) throw late_work();
  return runs.back();
}

double idle_seconds(const Census& census) {
  return census.host_seconds + census.allocation_seconds + census.unrecorded_seconds;
}

std::size_t count_kernels(const TracedRun& run) {
  return std::ranges::count_if(run.work,
                               [](const Record& record) { return record.kernel != nullptr; });
}

/// Of a checked run after `unchecked` others, or of whichever of them left the GPU idle least.
Census trace_later_runs(Session& session, Contender& contender, int unchecked, Trace& trace) {
  const auto run = runner(session, contender, {{Timer::kernel}});
  for (int i = 0; i < unchecked; ++i) {
    session.workspace.restore_in_place(Side::device);
    run(Poison::nan);
  }
  contender.verifier->check_later_run(run);
  trace = take_trace();
  Census least = take_census(trace, last_run(trace));
  for (const TracedRun& traced : find_runs(trace)) {
    const Census census = take_census(trace, traced);
    if (idle_seconds(census) < idle_seconds(least)) least = census;
  }
  return least;
}

/// The first run may do what no other does, so later ones are traced, unless they are too dear. A
/// pause may come from the scheduler or the host's cold caches, so it must last through several.
Census survey(Session& session, Contender& contender) {
  Trace trace = take_trace();
  const Census first = take_census(trace, last_run(trace));
  const std::size_t first_kernels = count_kernels(last_run(trace));
  if (is_slow(session, first.gpu_seconds) && idle_seconds(first) == 0) return first;

  session.later_run = true;
  Census census = trace_later_runs(session, contender, 0, trace);
  if (idle_seconds(census) > 0 && !is_slow(session, census.gpu_seconds + idle_seconds(census)))
    census = trace_later_runs(session, contender, runs_to_warm_host, trace);
  census.first_run_seconds = first.gpu_seconds;
  census.first_run_launched_more = first_kernels > count_kernels(last_run(trace));
  census.first_run_copied_more = first.copies > census.copies;

  if (uses_other_streams(last_run(trace)) && !is_slow(session, census.gpu_seconds)) {
    const Stopwatch::Request held{.conditions = {Timer::kernel, Cache::warm, true},
                                  .hold = gate_hold};
    contender.verifier->check_later_run(runner(session, contender, held));
    trace = take_trace();
    add_stream_order(census, last_run(trace));
  }
  return census;
}

}  // namespace

bool is_slow(const Session& session, double seconds) {
  return seconds > std::max(least_slow, session.job.measure.max_time);
}

bool gives_expected_values(const Session& session, const Contender& contender) {
  const auto its_own = [&](const auto& entry) {
    return entry.second.variant == contender.result.variant;
  };
  return !contender.result.variant.empty() &&
         std::ranges::any_of(session.workspace.expected, its_own);
}

void run_first(Session& session, Contender& contender, bool tracing) {
  if (contender.body.run == nullptr)
    throw Failure(Status::skipped, "The plugin does not offer this variant in this case.");
  contender.result.work = work_of(session, contender.body);
  session.later_run = false;
  session.bench.channel.announce({contender.result.variant, true});
  const bool device = contender.side == Side::device;
  if (is_unchecked(session.job.mode)) {
    session.workspace.restore_in_place(contender.side);
    if (device) synchronize();
    const ProfilerRange range(contender.result.variant);
    session.run_body(contender, device ? session.bench.gpu().stream() : nullptr);
    if (device) synchronize();
    return;
  }

  Verifier& verifier = contender.verifier.emplace(session.workspace, duty_of(session, contender));
  if (session.job.mode == Mode::decoy && !gives_expected_values(session, contender)) {
    contender.result.verified = verifier.first_run_ignores_inputs(runner(session, contender, {}));
    return contender.verifier.reset();
  }
  const bool surveyed = tracing && device && contender.body.timed != 0;
  const Conditions conditions{surveyed ? Timer::kernel : Timer::wall};
  verifier.check_first_run(runner(session, contender, {conditions}, &contender.first_run_seconds),
                           session.job.mode == Mode::verify ? Poison::high : Poison::nan);
  if (surveyed) contender.census = survey(session, contender);
}

bool ignores_inputs(Session& session, Contender& contender) {
  return contender.verifier->ignores_inputs(runner(session, contender, {contender.conditions}));
}

void run_again(Session& session, Contender& contender) {
  session.later_run = true;
  contender.verifier->check_later_run(runner(session, contender, {contender.conditions}));
}

void verify_again(Session& session, Contender& contender) {
  const Verifier& verifier = *contender.verifier;
  if (!verifier.checks_anything()) return;
  const double start = os::now();
  const auto wants_more = [&](int runs) {
    if (verifier.checked_runs() < poison_count) return true;
    if (contender.every_sample_checked) return false;
    return runs < least_runs_after_timing ||
           (runs < most_runs_after_timing && os::now() - start < time_after_timing);
  };
  for (int runs = 0; wants_more(runs); ++runs) run_again(session, contender);
}

}  // namespace culab
