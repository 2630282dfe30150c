// Reads the counters and the hot lines of each variant's longest kernels.

#include <utility>

#include "trace/counter_reader.hpp"
#include "trace/cupti.hpp"
#include "trace/hot_lines.hpp"
#include "trace/launches.hpp"
#include "worker/steps.hpp"

namespace culab {
namespace {

constexpr int most_runs = 20;

using Step = std::function<void()>;

/// One run as it was timed, with the steps around the first launch of that kernel.
void run_around(Session& session, VariantState& variant, const Kernel& kernel, const Step& before,
                const Step& after) {
  bool begun = false, done = false;
  std::exception_ptr failure;
  const auto take = [&](const Step& step) {
    wait_for_context();
    try {
      if (!failure) step();
    } catch (...) {
      failure = std::current_exception();
    }
  };
  const LaunchHooks hooks{[&](const KernelLaunch& launch) {
                            if (begun || launch.blocks != kernel.blocks ||
                                short_kernel_name(launch.symbol) != kernel.name)
                              return;
                            begun = true;
                            take(before);
                          },
                          [&](const KernelLaunch& /*launch*/) {
                            if (begun && !std::exchange(done, true)) take(after);
                          }};

  session.worker.channel.announce({variant.name()});
  session.worker.stopwatch().rehearse(
      {.conditions = {.cache = session.job.measure.cache},
       .before_each = [&] { session.workspace.restore_in_place(Side::device); }},
      [&](cudaStream_t stream) {
        const HookedLaunches hooked(hooks);
        session.run_body(variant, stream);
      });
  if (failure) std::rethrow_exception(failure);
  if (!done) throw Refused(kernel.name + " was not launched again as it had been");
}

/// A refusal leaves the variant in, with what has been read so far.
void for_each_profile(Session& session, const std::function<void(VariantState&, Profile&)>& read) {
  for (VariantState* variant : session.active_variants()) {
    session.attempt(*variant, [&] {
      try {
        for (Profile& profile : variant->evidence.profiles) read(*variant, profile);
      } catch (const Refused& refusal) {
        variant->evidence.not_checked = {counters_gap(refusal.what())};
      }
    });
  }
}

void count_kernel(Session& session, VariantState& variant, Profile& profile,
                  CounterReader& reader) {
  reader.prepare();
  bool complete = false;
  for (int runs = 0; !complete; ++runs) {
    if (runs == most_runs) throw Refused("CUPTI did not finish counting");
    run_around(
        session, variant, profile.kernel, [&] { reader.start(); },
        [&] { complete = reader.stop(profile.counters); });
  }
}

void read_counters(Session& session, CounterNames names, bool (*wanted)(const Counters&)) {
  std::optional<CounterReader> reader;
  for_each_profile(session, [&](VariantState& variant, Profile& profile) {
    if (!wanted(profile.counters)) return;
    if (!reader) {
      // The first reading of a process is off by up to five points.
      Profile discarded{profile.kernel};
      count_kernel(session, variant, discarded, reader.emplace(names, CounterReader::by_caller));
    }
    count_kernel(session, variant, profile, *reader);
  });
}

void sample_lines(Session& session, const std::vector<double>& seconds) {
  const auto range = std::ranges::minmax(seconds);
  std::optional<LineSampler> sampler;
  for_each_profile(session, [&](VariantState& variant, Profile& profile) {
    if (!sampler) sampler.emplace(range.min, range.max);
    run_around(
        session, variant, profile.kernel, [&] { sampler->start(); },
        [&] { add_hot_lines(profile, sampler->stop()); });
  });
}

}  // namespace

void prepare_to_explain() {
  try {
    if (open_cupti()) keep_loaded_code();
  } catch (const Refused&) {
    return;  // It will refuse again, when there is a result to tell.
  }
}

void explain_variants(Session& session) {
  std::vector<double> seconds;
  for (VariantState* variant : session.active_variants()) {
    for (const Kernel& kernel :
         worth_explaining(variant->census.value_or(Census{}).kernels, &Kernel::seconds)) {
      variant->evidence.profiles.push_back({kernel});
      seconds.push_back(kernel.seconds);
    }
  }
  if (seconds.empty()) return;
  session.later_run = true;
  sample_lines(session, seconds);  // First, since a process that has read counters gets no samples.
  read_counters(session, hardware_counters(), [](const Counters& /*none_yet*/) { return true; });
  read_counters(session, patched_counters(), may_be_uncoalesced);
}

}  // namespace culab
