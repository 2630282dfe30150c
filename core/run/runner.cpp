#include "run/runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <utility>

#include "base/error.hpp"
#include "base/system.hpp"
#include "run/lane.hpp"
#include "space/shards.hpp"
#include "store/privacy.hpp"
#include "subject/subject.hpp"

namespace culab {
namespace {

/// Hands out the cases of this shard that have no results yet, to any thread.
class Queue {
 public:
  Queue(const Plan& plan, const RunSettings& settings, const Run& earlier, const ShowProgress& show)
      : settings_(settings), show_(show) {
    for (const Result& result : earlier.results)
      finished_[{result.experiment, result.case_index}].push_back(result.variant);
    std::size_t dealt = 0;
    for (const Step& step : plan.steps) {
      for (const std::size_t index : deal(step, dealt, earlier.shard))
        cases_.emplace_back(&step, index);
      dealt += step.experiment.cases;
    }
  }

  std::optional<Task> next() {
    const std::lock_guard lock(mutex_);
    while (!stopped_ && taken_ < cases_.size()) {
      const auto [step, index] = cases_[taken_++];
      Strings variants = step->experiment.variants;
      if (const auto done = finished_.find({step->experiment.name, index});
          done != finished_.end()) {
        std::erase_if(variants,
                      [&](const std::string& variant) { return has(done->second, variant); });
      }
      if (variants.empty()) continue;
      Job job{step->sweep.at(index), variants, step->experiment.measure};
      job.mode = settings_.profile ? Mode::profile : Mode::measure;
      job.files = step->files;
      job.inputs = step->experiment.inputs;
      job.limit = settings_.profile ? INFINITY : time_limit(step->experiment);
      return Task{step, index, job};
    }
    return std::nullopt;
  }

  void stop() {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
  }

  void show(const Task& task, const std::string& variant, const std::string& activity) {
    const std::lock_guard lock(mutex_);
    if (!show_ || (task.step->foreground && activity.empty())) return;
    if (task.step->foreground) return show_(activity);
    show_(fmt::format("[{}/{}] {}: {}{} {}", taken_, cases_.size(), task.step->experiment.name,
                      variant.empty() ? "setting up" : variant,
                      activity.empty() ? "" : ", " + activity,
                      describe_params(task.step->experiment.subject, task.job.params)));
  }

 private:
  const RunSettings& settings_;
  const ShowProgress& show_;
  std::mutex mutex_;
  std::map<std::pair<std::string, std::size_t>, Strings> finished_;
  std::vector<std::pair<const Step*, std::size_t>> cases_;
  std::size_t taken_ = 0;
  bool stopped_ = false;
};

/// The task itself, or one for each of its variants.
std::vector<Task> parts_of(const Task& task) {
  if (task.step->subject->runs_variants_together()) return {task};
  std::vector<Task> parts;
  for (const std::string& variant : task.job.variants)
    parts.emplace_back(task).job.variants = {variant};
  return parts;
}

void work_through(Queue& queue, const Strings& environment, Journal& journal) {
  Lane lane(environment, journal, std::bind_front(&Queue::show, &queue));

  // Deferred cases wait for the end of their experiment, so that the worker changes only once.
  std::vector<Task> deferred;
  const auto run_deferred = [&] {
    for (const Task& task : std::exchange(deferred, {})) lane.run(task);
  };
  try {
    while (const auto task = queue.next()) {
      if (!deferred.empty() && deferred.back().step != task->step) run_deferred();
      for (const Task& part : parts_of(*task)) {
        if (auto rest = lane.run(part)) deferred.push_back(std::move(*rest));
      }
    }
    run_deferred();
  } catch (...) {
    queue.stop();
    throw;
  }
}

}  // namespace

Run begin_run(const Plan& plan, const RunSettings& settings) {
  Run run{.title = plan.title,
          .description = plan.description,
          .version = CULAB_VERSION,
          .started = os::utc_time("%Y-%m-%d %H:%M UTC"),
          .config = plan.config,
          .options = plan.options,
          .shard = settings.shard,
          .dealing = Dealing::size,
          .partial = true,
          .concurrent = settings.lanes.size() > 1,
          .machine = {.cpu = os::cpu_name(), .system = os::system_name()}};
  if (settings.profile) run.options.emplace_back("--profile");
  for (const Step& step : plan.steps) run.experiments.push_back(step.experiment);
  Privacy(plan.config, plan.options).hide(run);
  return run;
}

void run_cases(const Plan& plan, const RunSettings& settings, Journal& journal,
               const ShowProgress& show) {
  Queue queue(plan, settings, journal.run(), show);
  std::vector<std::future<void>> lanes;
  lanes.reserve(settings.lanes.size());
  for (const Strings& environment : settings.lanes) {
    lanes.push_back(
        std::async(std::launch::async, [&] { work_through(queue, environment, journal); }));
  }
  for (auto& lane : lanes) lane.get();
}

std::vector<Strings> choose_lanes(const std::string& devices, std::size_t gpu_count,
                                  const std::string& visible_devices) {
  Strings numbers;
  for (std::size_t i = 0; i < gpu_count; ++i) numbers.push_back(std::to_string(i));
  if (devices == "all" && gpu_count == 0) return {{}};

  const Strings visible = visible_devices.empty() ? numbers : split(visible_devices, ',');
  std::vector<Strings> lanes;
  for (const std::string& given : devices == "all" ? numbers : split(devices, ',')) {
    const std::string number = trimmed(given);
    if (!has(numbers, number)) {
      throw UsageError(fmt::format("--devices: there is no GPU '{}'; {}", number,
                                   numbers.empty() ? "none is visible, and 'culab doctor' says why"
                                                   : "use 'all' or any of " + listed(numbers)));
    }
    const Strings lane{"CUDA_VISIBLE_DEVICES=" + trimmed(visible.at(std::stoul(number)))};
    if (std::ranges::count(lanes, lane) > 0)
      throw UsageError(fmt::format("--devices names GPU {} twice", number));
    lanes.push_back(lane);
  }
  return lanes;
}

}  // namespace culab
