// Runs of a variant that are not timed.

#include <algorithm>

#include "worker/steps.hpp"
#include "worker/timing/tracer.hpp"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#else  // A toolkit may come without NVTX, and then there are no ranges.
inline void nvtxRangePushA(const char* /*name*/) {}
inline void nvtxRangePop() {}
#endif

namespace culab {
namespace {

constexpr double least_slow = 0.01;
constexpr int runs_to_warm_host = 4;
constexpr int least_runs_after_timing = 2, most_runs_after_timing = 30;
constexpr double time_after_timing = 2e-3;  // For further runs, each a chance to see a race.

/// While it lives, Nsight shows what happens under this name.
class ProfilerRange {
 public:
  explicit ProfilerRange(const std::string& name) { nvtxRangePushA(name.c_str()); }
  ProfilerRange(const ProfilerRange&) = delete;
  ProfilerRange& operator=(const ProfilerRange&) = delete;
  ~ProfilerRange() { nvtxRangePop(); }
};

Duty duty_of(Session& session, VariantState& variant) {
  const culab_body& body = variant.body;
  Duty duty{.variant = variant.name(), .side = variant.side, .probe = is_probe(session.job.mode)};
  if (body.writes != nullptr) {
    duty.writes.insert(body.writes, body.writes + body.write_count);
  } else {
    for (const Buffer& buffer : session.workspace.buffers) duty.writes.insert(buffer.spec().id);
  }
  if (session.functions) {
    duty.prepare = [&](Poison poison) { session.functions->prepare(variant, poison); };
    duty.collect = [&] { session.functions->collect(variant); };
    duty.is_reference = session.functions->reference == variant.name();
  }
  if (body.check == nullptr) return duty;
  duty.own_check = [&] {
    session.run_check(variant);
    if (variant.side == Side::device) synchronize();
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
Verifier::Run checked_run(Session& session, VariantState& variant, Stopwatch::Request request,
                          double* seconds = nullptr) {
  return [&session, &variant, request, seconds](Poison poison) mutable {
    session.worker.channel.announce({variant.name(), !session.later_run});
    if (variant.side == Side::device) synchronize();
    const double start = os::now();
    if (variant.side == Side::host) {
      session.run_body(variant, nullptr);
    } else {
      request.shared_poison = byte_of(poison);
      session.worker.stopwatch().rehearse(
          request, [&](cudaStream_t stream) { session.run_body(variant, stream); });
    }
    if (seconds != nullptr) *seconds = os::now() - start;
  };
}

TracedRun last_run(const Trace& trace) {
  const std::vector<TracedRun> runs = find_runs(trace);
  if (runs.empty())
    throw Failure(Symptom::gave_up, "CUPTI lost kernel records. Use 'timer: events'.");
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
Census trace_later_runs(Session& session, VariantState& variant, int unchecked, Trace& trace) {
  const auto run = checked_run(session, variant, {{Timer::kernel}});
  for (int i = 0; i < unchecked; ++i) {
    session.workspace.restore_in_place(Side::device);
    run(Poison::nan);
  }
  variant.verifier->check_later_run(run);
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
Census take_variant_census(Session& session, VariantState& variant) {
  Trace trace = take_trace();
  const Census first = take_census(trace, last_run(trace));
  const std::size_t first_kernels = count_kernels(last_run(trace));
  if (is_slow(session, first.gpu_seconds) && idle_seconds(first) == 0) return first;

  session.later_run = true;
  Census census = trace_later_runs(session, variant, 0, trace);
  if (idle_seconds(census) > 0 && !is_slow(session, census.gpu_seconds + idle_seconds(census)))
    census = trace_later_runs(session, variant, runs_to_warm_host, trace);
  census.first_run_seconds = first.gpu_seconds;
  census.first_run_launched_more = first_kernels > count_kernels(last_run(trace));
  census.first_run_copied_more = first.copies > census.copies;

  if (uses_other_streams(last_run(trace)) && !is_slow(session, census.gpu_seconds)) {
    const Stopwatch::Request held{
        .conditions = {Timer::kernel, Cache::warm, true, false, session.functions && !census.waits},
        .hold = gate_hold};
    variant.verifier->check_later_run(checked_run(session, variant, held));
    trace = take_trace();
    add_stream_order(census, last_run(trace));
  }
  return census;
}

/// A function may compile, tune itself or record a graph in any of its first few calls.
void warm_up_function(Session& session, VariantState& variant) {
  constexpr int calls = 2;
  session.later_run = true;
  for (int call = 0; call < calls; ++call)
    variant.verifier->check_later_run(
        checked_run(session, variant, {}, &variant.first_run_seconds));
}

/// Python takes long between launches. Unless it waits for the GPU too, a gate keeps that out of
/// the time.
Census take_function_census(Session& session, VariantState& variant) {
  take_trace();
  variant.verifier->check_later_run(checked_run(session, variant, {{Timer::kernel}}));
  Census census = take_variant_census(session, variant);
  if (!census.waits) census.host_seconds = 0;
  return census;
}

void begin_first_run(Session& session, VariantState& variant) {
  if (variant.body.run == nullptr)
    throw Failure(Symptom::cannot_run, "The plugin does not offer this variant in this case.");
  variant.evidence.work = work_of(session, variant.body);
  session.later_run = false;
  session.worker.channel.announce({variant.name(), true});  // What fails from here on is its own.
}

}  // namespace

bool is_slow(const Session& session, double seconds) {
  return seconds > std::max(least_slow, session.job.measure.max_time);
}

void run_unchecked(Session& session, VariantState& variant) {
  begin_first_run(session, variant);
  const bool device = variant.side == Side::device;
  session.workspace.restore_in_place(variant.side);
  if (device) synchronize();
  const ProfilerRange range(variant.name());
  session.run_body(variant, device ? session.worker.gpu().stream() : nullptr);
  if (device) synchronize();
}

void run_first(Session& session, VariantState& variant, bool tracing) {
  begin_first_run(session, variant);
  Verifier& verifier = variant.verifier.emplace(session.workspace, duty_of(session, variant));
  if (session.job.mode == Mode::decoy && !session.is_reference(variant)) {
    if (verifier.first_run_ignores_inputs(checked_run(session, variant, {})))
      variant.evidence.incidents.push_back({Symptom::ignores_inputs});
    return variant.verifier.reset();
  }
  const bool traced = tracing && variant.side == Side::device && variant.body.timed != 0;
  const Conditions conditions{traced ? Timer::kernel : Timer::wall};
  verifier.check_first_run(checked_run(session, variant, {conditions}, &variant.first_run_seconds),
                           session.job.mode == Mode::verify ? Poison::high : Poison::nan);
  const bool will_be_timed = session.job.mode <= Mode::untraced && variant.body.timed != 0;
  if (session.functions && will_be_timed) warm_up_function(session, variant);
  if (traced)
    variant.census =
        (session.functions ? take_function_census : take_variant_census)(session, variant);
}

Verifier::Run later_run_of(Session& session, VariantState& variant) {
  return checked_run(session, variant, {variant.conditions});
}

void run_again(Session& session, VariantState& variant) {
  session.later_run = true;
  variant.verifier->check_later_run(later_run_of(session, variant));
}

void verify_again(Session& session, VariantState& variant) {
  const Verifier& verifier = *variant.verifier;
  if (!verifier.checks_anything()) return;
  const double start = os::now();
  const auto wants_more = [&](int runs) {
    if (verifier.checked_runs() < poison_count) return true;
    if (variant.every_sample_checked) return false;
    return runs < least_runs_after_timing ||
           (runs < most_runs_after_timing && os::now() - start < time_after_timing);
  };
  for (int runs = 0; wants_more(runs); ++runs) run_again(session, variant);
}

}  // namespace culab
