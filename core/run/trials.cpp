#include "run/trials.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <future>

#include "base/signals.hpp"
#include "base/system.hpp"
#include "judge/findings.hpp"

namespace culab {
namespace {

// Once a candidate has passed, one that takes this much longer cannot win, and counts as hung.
constexpr double least_patience = 2, patience_factor = 5;

/// Hands built candidates from the compiling threads to the one that measures.
class Arrivals {
 public:
  struct Arrival {
    std::size_t index;
    BuiltKernels kernels;
  };

  /// Throws Interrupted, which stops the compiling, once no more are wanted.
  void add(Arrival arrival) {
    const std::lock_guard lock(mutex_);
    if (closed_) throw os::Interrupted();
    waiting_.push_back(std::move(arrival));
    changed_.notify_one();
  }

  void close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    changed_.notify_one();
  }

  /// Nothing once it is closed and empty.
  std::optional<Arrival> take() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return closed_ || !waiting_.empty(); });
    if (waiting_.empty()) return std::nullopt;
    Arrival first = std::move(waiting_.front());
    waiting_.pop_front();
    return first;
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Arrival> waiting_;
  bool closed_ = false;
};

struct Closer {
  Arrivals& arrivals;
  ~Closer() { arrivals.close(); }
};

}  // namespace

Trials::Trials(const Task& task, const std::string& variant, Supervisor& supervisor,
               KernelBuilder& builder, int architecture)
    : step_(*task.step),
      timeout_(step_.experiment.timeout),
      job_(job_for_one(task.job, variant, Mode::measure)),
      supervisor_(supervisor),
      builder_(builder),
      architecture_(architecture) {}

BuiltKernels Trials::build(const Params& values) {
  return builder_.build(step_.plugin, with_values(job_.params, values), architecture_);
}

void Trials::for_each_built(const std::vector<Params>& candidates, const Use& use) {
  std::vector<Params> sets;
  sets.reserve(candidates.size());
  for (const Params& values : candidates) sets.push_back(with_values(job_.params, values));

  Arrivals arrivals;
  auto compiling = std::async(std::launch::async, [&] {
    const Closer closer{arrivals};
    builder_.build(step_.plugin, sets, architecture_, [&](std::size_t index, BuiltKernels kernels) {
      arrivals.add({index, std::move(kernels)});
    });
  });
  const Closer closer{arrivals};
  while (const auto arrival = arrivals.take()) {
    if (!use(candidates[arrival->index], arrival->kernels)) return;
  }
  compiling.get();
}

Result Trials::run(const Params& values, const BuiltKernels& kernels, double drop_above) {
  Job job = job_;
  job.params = with_values(job.params, values);
  job.kernels = kernels;
  job.trial = drop_above;
  // The case's own values may be very slow, and still give the gain.
  const bool patient = longest_ == 0 || includes(job_.params, values);
  const double patience = std::max(least_patience, patience_factor * longest_);
  step_.experiment.timeout = patient ? timeout_ : std::min(timeout_, patience);
  const double start = os::now();
  Outcome outcome = supervisor_.run(step_, job);
  if (!outcome.deferred.empty()) {
    // Tracing would disturb it, and so most likely its like too.
    job_.mode = Mode::untraced;
    job_.census = outcome.deferred;
    return run(values, kernels, drop_above);
  }

  Result& result = outcome.results.at(0);
  if (result.postponed) throw Postponed(result);
  if (result.status == Status::ok) longest_ = std::max(longest_, os::now() - start);
  if (result.status == Status::timeout && step_.experiment.timeout < timeout_)
    result.message = "It was stopped after " + format_quantity(patience, Unit::seconds) +
                     ", which is far longer than others took.";
  return result;
}

TrialEnd end_of(const Result& result) {
  switch (result.status) {
    case Status::ok: return result.seconds ? TrialEnd::timed : TrialEnd::error;
    case Status::wrong: return TrialEnd::wrong;
    case Status::crashed: return TrialEnd::crashed;
    case Status::timeout: return TrialEnd::timeout;
    case Status::skipped: return TrialEnd::skipped;
    case Status::error: break;
  }
  if (has_finding(result, FindingKind::not_compiled)) return TrialEnd::not_compiled;
  return has_finding(result, FindingKind::launch_refused) ? TrialEnd::not_launched
                                                          : TrialEnd::error;
}

}  // namespace culab
