// Reads the counters and the hot lines of each variant's longest kernels, or of the chosen one.

#include <future>
#include <utility>

#include "trace/counter_reader.hpp"
#include "trace/cupti.hpp"
#include "trace/hot_lines.hpp"
#include "trace/kernel_of.hpp"
#include "trace/launches.hpp"
#include "worker/steps.hpp"

namespace culab {
namespace {

constexpr int most_runs = 20;

// It is made before the plugin can launch a graph.
std::optional<LineSampler> sampler;
std::string why_no_sampler;

using Step = std::function<void(const KernelLaunch&)>;

/// Picks one launch in a run. A kernel without blocks is one that the census does not list.
class LaunchPicker {
 public:
  LaunchPicker(const Kernel& kernel, std::size_t number) : kernel_(kernel), number_(number) {}

  bool picks(const KernelLaunch& launch) {
    const std::string name = short_kernel_name(launch.symbol);
    add_once(names_, name);
    const bool listed = kernel_.blocks > 0;
    if (listed ? name != kernel_.name : !goes_by(name, kernel_.name)) return false;
    if (listed && number_ == 0 && launch.blocks != kernel_.blocks) return false;
    return ++seen_ == std::max<std::size_t>(1, number_);
  }

  [[nodiscard]] std::string why_none() const {
    if (seen_ == 0 && kernel_.blocks == 0) return no_such_kernel(kernel_.name, names_);
    if (seen_ > 0 && seen_ < number_) return no_such_launch(kernel_.name, seen_);
    return kernel_.name +
           " was not launched in the same way when culab ran it again for profiling, or is in a "
           "CUDA graph that cannot be cloned";
  }

 private:
  Kernel kernel_;
  std::size_t number_, seen_ = 0;
  Strings names_;
};

/// One run as it was timed, with the steps around one launch of that kernel.
void run_around(Session& session, VariantState& variant, Kernel& kernel, const Step& before,
                const Step& after) {
  LaunchPicker picker(kernel, session.job.explained.launch);
  bool done = false;
  std::exception_ptr failure;
  const auto take = [&](const Step& step, const KernelLaunch& launch) {
    wait_for_context();
    try {
      if (!failure) step(launch);
    } catch (...) {
      failure = std::current_exception();
    }
  };
  const LaunchHooks hooks{
      [&](const KernelLaunch& launch) { take(before, launch); },
      [&](const KernelLaunch& launch) {
        take(after, launch);
        kernel.name = short_kernel_name(launch.symbol);
        take_shape(kernel, record_of(launch));
        done = true;
      },
      [&](const KernelLaunch& launch) { return !done && picker.picks(launch); }};

  session.worker.channel.announce({variant.name()});
  session.worker.stopwatch().rehearse(
      {.conditions = {.cache = session.job.measure.cache},
       .before_each = [&] { session.workspace.restore_in_place(Side::device); }},
      [&](cudaStream_t stream) {
        const HookedLaunches hooked(hooks);
        session.run_body(variant, stream);
      });
  if (failure) std::rethrow_exception(failure);
  if (!done) throw Refused(picker.why_none());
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
    if (runs == most_runs)
      throw Refused("CUPTI had not collected all of the counters after many replays of the kernel");
    run_around(
        session, variant, profile.kernel, [&](const KernelLaunch& /*launch*/) { reader.start(); },
        [&](const KernelLaunch& /*launch*/) { complete = reader.stop(profile.counters); });
  }
}

void read_counters(Session& session, CounterNames names, bool (*wanted)(const Counters&)) {
  std::optional<CounterReader> reader;
  for_each_profile(session, [&](VariantState& variant, Profile& profile) {
    if (!wanted(profile.counters)) return;
    if (session.job.long_runs) {
      reader.emplace(names, CounterReader::by_cupti);
    } else if (!reader) {
      // The first reading of a process is off by up to five points.
      Profile discarded{profile.kernel};
      count_kernel(session, variant, discarded, reader.emplace(names, CounterReader::by_caller));
    }
    count_kernel(session, variant, profile, *reader);
  });
}

struct SampledKernel {
  Profile* profile;
  std::string symbol;
  std::vector<CodeSamples> samples;
};

std::vector<SampledKernel> sample_code(Session& session) {
  std::vector<SampledKernel> all;
  for_each_profile(session, [&](VariantState& variant, Profile& profile) {
    if (!sampler) throw Refused(why_no_sampler);
    run_around(
        session, variant, profile.kernel, [&](const KernelLaunch& /*launch*/) { sampler->start(); },
        [&](const KernelLaunch& launch) {
          all.push_back({&profile, launch.symbol, sampler->stop()});
        });
  });
  sampler.reset();
  return all;
}

std::vector<Kernel> kernels_to_explain(const Census& census, const KernelChoice& choice) {
  std::vector<Kernel> kernels = census.kernels;
  if (choice.kernel.empty() || kernels.empty())
    return worth_explaining(kernels, &Kernel::seconds, choice);
  std::erase_if(kernels,
                [&](const Kernel& kernel) { return !goes_by(kernel.name, choice.kernel); });
  if (!kernels.empty()) return worth_explaining(kernels, &Kernel::seconds, choice);
  return {{.name = choice.kernel,
           .seconds = std::ranges::min(census.kernels, {}, &Kernel::seconds).seconds}};
}

}  // namespace

void prepare_to_explain(WorkerState& worker, const Job& job) {
  std::vector<double> seconds;
  for (const auto& [variant, census] : job.census) {
    for (const Kernel& kernel : kernels_to_explain(census, job.explained))
      seconds.push_back(kernel.seconds);
  }
  if (seconds.empty()) return;
  try {
    if (!open_cupti()) throw Refused(cupti_not_found);
    keep_loaded_code();
    follow_graphs();
    worker.gpu();
    sampler.emplace(std::ranges::min(seconds), std::ranges::max(seconds));
  } catch (const Refused& refusal) {
    why_no_sampler = refusal.what();
  }
}

void explain_variants(Session& session) {
  for (VariantState* variant : session.active_variants()) {
    for (const Kernel& kernel :
         kernels_to_explain(variant->census.value_or(Census{}), session.job.explained))
      variant->evidence.profiles.push_back({kernel});
  }
  session.later_run = true;
  // First, since a process that has read counters gets no samples.
  const std::vector<SampledKernel> sampled = sample_code(session);
  auto placed = std::async(std::launch::async, [&] {
    LineFinder finder(session.job.nvdisasm);
    std::vector<std::vector<LineSamples>> all;
    all.reserve(sampled.size());
    for (const SampledKernel& one : sampled) all.push_back(finder.find(one.symbol, one.samples));
    return all;
  });
  read_counters(session, hardware_counters(), [](const Counters& /*none_yet*/) { return true; });
  read_counters(session, patched_counters(), may_be_uncoalesced);

  const auto lines = placed.get();
  for_each_profile(session, [&](VariantState& /*variant*/, Profile& profile) {
    const auto one = std::ranges::find(sampled, &profile, &SampledKernel::profile);
    if (one != sampled.end()) add_hot_lines(profile, lines[one - sampled.begin()]);
  });
}

}  // namespace culab
