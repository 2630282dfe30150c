// One job with one worker process.

#include <algorithm>
#include <utility>

#include "base/system.hpp"
#include "execute/station.hpp"
#include "model/json.hpp"

namespace culab {
namespace {

/// Loading a plugin and making a context are not the plugin's time.
constexpr double least_start_up_limit = 60;

/// A set-up or a first run that takes less is not thought to have compiled or loaded anything.
constexpr double least_compiling = 0.08;

class JobFollower {
 public:
  JobFollower(Station& station, const Job& job)
      : station_(station), worker_(*station.worker.process), job_(job) {}

  Attempt follow() {
    worker_.output = {};
    worker_.send(to_json_line(job_));
    try {
      while (handle(worker_.receive(since_, limit()))) continue;
    } catch (const WorkerLost& lost) {
      attempt_.lost = Incident{lost.symptom, lost.what()};
      attempt_.running = activity_.value_or(Activity{}).variant;
    }
    worker_.drain();
    keep_output(true);
    // A tool that watches the worker needs it to end in good order.
    const bool watched = job_.mode == Mode::profile || !job_.tool.empty();
    const bool hung = attempt_.lost && attempt_.lost->symptom == Symptom::timed_out;
    if (watched && !hung && !worker_.let_finish(job_.limit))
      attempt_.lost = Incident{Symptom::timed_out, "The process did not exit after its last run."};
    if (attempt_.lost || ruined_ || watched || needs_own_process(job_.mode)) station_.worker = {};
    return std::move(attempt_);
  }

 private:
  [[nodiscard]] double limit() const {
    const double limit = may_compile() ? std::max(job_.limit, job_.limit_to_compile) : job_.limit;
    return activity_ ? limit : std::max(limit, least_start_up_limit);
  }

  [[nodiscard]] bool may_compile() const {
    return job_.limit_to_compile > 0 &&
           (!activity_ || activity_->first_run || activity_->variant.empty());
  }

  /// False at the job's end.
  bool handle(const Message& message) {
    if (const double taken = os::now() - since_;
        (message.activity || message.end) && may_compile() && taken > least_compiling)
      attempt_.compile_seconds += taken;
    if (message.refusal)
      throw WorkerLost(Symptom::gave_up, "The plugin no longer loads: " + *message.refusal);
    if (message.card && !is_for_pass(job_.mode)) station_.on_card(*message.card);
    if (message.row) attempt_.rows.push_back(*message.row);
    if (message.activity) begin(*message.activity);
    if (!message.end) return true;
    attempt_.deferred = message.end->census;
    attempt_.unblamed = message.end->unblamed;
    attempt_.leaked = message.end->leaked;
    station_.worker.traced = message.end->traced;
    ruined_ = message.end->ruined;
    return false;
  }

  void begin(const Activity& next) {
    worker_.drain();
    if (!activity_ || activity_->variant != next.variant ||
        activity_->first_run != next.first_run) {
      keep_output(false);
      if (has(job_.variants, next.variant)) attempt_.started.insert(next.variant);
      station_.show(next.variant, job_.title);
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
      attempt_.printed[activity.variant] += text;
  }

  Station& station_;
  WorkerProcess& worker_;
  const Job& job_;
  Attempt attempt_;
  std::optional<Activity> activity_;
  double since_ = os::now();
  bool ruined_ = false;
};

}  // namespace

Attempt follow_job(Station& station, const Job& job) {
  return JobFollower(station, job).follow();
}

}  // namespace culab
