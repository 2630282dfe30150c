#include "execute/attempt.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/system.hpp"
#include "model/json.hpp"

namespace culab {
namespace {

/// Loading a plugin and making a context are not the plugin's time.
constexpr double least_start_up_limit = 60;

class JobFollower {
 public:
  JobFollower(WorkerProcess& worker, const Job& job, double timeout, const Listener& listener)
      : worker_(worker), job_(job), timeout_(timeout), listener_(listener) {}

  Attempt follow() {
    worker_.output = {};
    worker_.send(to_json_line(job_));
    try {
      while (handle(
          worker_.receive(since_, activity_ ? timeout_ : std::max(timeout_, least_start_up_limit))))
        continue;
    } catch (const WorkerLost& lost) {
      blame(lost);
    }
    attach_output();
    return std::move(attempt_);
  }

 private:
  /// False at the job's end.
  bool handle(const Message& message) {
    if (message.refusal)
      throw WorkerLost(Status::error, "The plugin no longer loads: " + *message.refusal);
    if (message.card) listener_.on_card(*message.card);
    if (message.result) attempt_.results.push_back(*message.result);
    if (message.activity) begin(*message.activity);
    if (!message.end) return true;
    attempt_.deferred = message.end->census;
    attempt_.traced = message.end->traced;
    attempt_.unblamed = message.end->unblamed;
    attempt_.leaked = message.end->leaked;
    attempt_.survived = !message.end->ruined;
    return false;
  }

  void begin(const Activity& next) {
    worker_.drain();
    if (!activity_ || activity_->variant != next.variant ||
        activity_->first_run != next.first_run) {
      keep_output(false);
      if (has(job_.variants, next.variant)) attempt_.started.insert(next.variant);
      listener_.on_variant(next.variant);
    }
    activity_ = next;
    since_ = os::now();
    worker_.send(std::to_string(worker_.output.lines()) + '\n');
  }

  /// What timed runs print only repeats the first run, unless they are the last words.
  void keep_output(bool last_words) {
    const std::string text = std::exchange(worker_.output, {}).text();
    const Activity activity = activity_.value_or(Activity{});
    if (last_words || activity.first_run || activity.variant.empty())
      output_[activity.variant] += text;
  }

  [[nodiscard]] bool answered(const std::string& variant) const {
    return std::ranges::count(attempt_.results, variant, &Result::variant) > 0;
  }

  void blame(const WorkerLost& lost) {
    const std::string running = activity_ ? activity_->variant : "";
    const bool outside = running.empty() || answered(running);
    const bool in_reference = !outside && !has(job_.variants, running);
    std::string message = lost.what();
    if (in_reference) message = fmt::format("Its reference '{}' failed. {}", running, message);
    if (lost.status == Status::timeout) message += " If it is only slow, raise 'timeout'.";
    if (outside) message += " This was in the case's set-up or clean-up, not in a variant.";
    for (const std::string& variant : job_.variants) {
      if (outside || in_reference ? !answered(variant) : variant == running) {
        attempt_.results.push_back({.variant = variant,
                                    .status = in_reference ? Status::error : lost.status,
                                    .message = message});
      }
    }
  }

  void attach_output() {
    worker_.drain();
    keep_output(true);
    for (Result& result : attempt_.results)
      result.output = std::exchange(output_[""], "") + output_[result.variant];
  }

  WorkerProcess& worker_;
  const Job& job_;
  double timeout_;
  const Listener& listener_;
  Attempt attempt_;
  std::optional<Activity> activity_;
  double since_ = os::now();
  std::map<std::string, std::string> output_;
};

}  // namespace

Attempt attempt_job(WorkerProcess& worker, const Job& job, double timeout,
                    const Listener& listener) {
  return JobFollower(worker, job, timeout, listener).follow();
}

}  // namespace culab
