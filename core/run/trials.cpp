#include "run/trials.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <future>

#include "base/signals.hpp"
#include "base/system.hpp"
#include "execute/executor.hpp"
#include "judge/judge.hpp"

namespace culab {
namespace {

// Once a candidate has passed, one that takes this much longer cannot win, and counts as hung.
constexpr double least_patience = 2, patience_factor = 5;

/// Hands the indices of built candidates from the compiling threads to the one that measures.
class Arrivals {
 public:
  /// Throws Interrupted, which stops the compiling, once no more are wanted.
  void add(std::size_t index) {
    const std::lock_guard lock(mutex_);
    if (closed_) throw os::Interrupted();
    waiting_.push_back(index);
    changed_.notify_one();
  }

  void close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    changed_.notify_one();
  }

  /// Nothing once it is closed and empty.
  std::optional<std::size_t> take() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return closed_ || !waiting_.empty(); });
    if (waiting_.empty()) return std::nullopt;
    const std::size_t first = waiting_.front();
    waiting_.pop_front();
    return first;
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::size_t> waiting_;
  bool closed_ = false;
};

struct Closer {
  Arrivals& arrivals;
  ~Closer() { arrivals.close(); }
};

}  // namespace

void Trials::prepare(const Params& values) {
  executor_.prepare({with_values(job_.params, values)}, [](std::size_t /*ready*/) {});
}

void Trials::for_each_ready(const std::vector<Params>& candidates,
                            const std::function<bool(const Params&)>& use) {
  std::vector<Params> sets;
  sets.reserve(candidates.size());
  for (const Params& values : candidates) sets.push_back(with_values(job_.params, values));

  Arrivals arrivals;
  auto compiling = std::async(std::launch::async, [&] {
    const Closer closer{arrivals};
    executor_.prepare(sets, [&](std::size_t index) { arrivals.add(index); });
  });
  const Closer closer{arrivals};
  while (const auto index = arrivals.take()) {
    if (!use(candidates[*index])) return;
  }
  compiling.get();
}

Result Trials::run(const Params& values, double drop_above) {
  Job job = job_;
  job.params = with_values(job.params, values);
  job.trial = drop_above;
  // The case's own values may be very slow, and still give the gain.
  const bool patient = longest_ == 0 || includes(job_.params, values);
  if (!patient)
    job.limit = std::min(job.limit, std::max(least_patience, patience_factor * longest_));
  const double start = os::now();
  Outcome outcome = run_to_end(executor_, job);
  if (!outcome.deferred.empty()) {
    // Tracing would disturb it, and so most likely its like too.
    job_.mode = Mode::untraced;
    job_.census = outcome.deferred;
    return run(values, drop_above);
  }

  Evidence& row = outcome.rows.at(0);
  if (find_failure(row) == nullptr) longest_ = std::max(longest_, os::now() - start);
  if (find_incident(row, Symptom::timed_out) != nullptr && job.limit < job_.limit)
    row.incidents = {{Symptom::timed_out, "It was stopped after " +
                                              format_quantity(job.limit, Unit::seconds) +
                                              ", which is far longer than other candidates took."}};
  return judged(std::move(row));
}

Result Trials::judged(Evidence row) const {
  if (row.postponed) throw Postponed(std::move(row));
  Result result{{}, std::move(row)};
  judge_row(experiment_, result);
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
