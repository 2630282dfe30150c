#include "run/lane.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/digest.hpp"
#include "base/signals.hpp"
#include "judge/judge.hpp"
#include "passes/examine.hpp"
#include "run/tuner.hpp"
#include "subject/subject.hpp"

namespace culab {
namespace {

/// The variants that need a process that never traced, if there are any.
std::optional<Task> deferred_part(Task task, const Outcome& outcome) {
  if (outcome.deferred.empty()) return std::nullopt;
  std::erase_if(task.job.variants,
                [&](const std::string& variant) { return !outcome.deferred.contains(variant); });
  task.job.mode = Mode::untraced;
  for (const auto& [variant, census] : outcome.deferred) task.job.census[variant] = census;
  return task;
}

std::map<std::string, Census> censuses_of(const Outcome& outcome) {
  std::map<std::string, Census> all = outcome.deferred;
  for (const Evidence& row : outcome.rows) {
    if (row.timing && row.timing->census) all[row.variant] = *row.timing->census;
  }
  return all;
}

/// Other names give other results.
std::string file_name_for(const std::string& name) {
  constexpr std::size_t longest = 60;
  std::string safe = name.substr(0, longest);
  std::ranges::replace_if(
      safe, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; }, '_');
  return safe == name ? name : safe + "_" + short_digest(name, 6);
}

}  // namespace

Lane::Lane(const Strings& environment, Journal& journal, ShowActivity show)
    : journal_(journal), show_(std::move(show)), station_{environment} {
  station_.on_card = [this](const Card& card) { journal_.add(card_ = card); };
  station_.show = [this](const std::string& variant, const std::string& activity) {
    if (shown_ != nullptr) show_(*shown_, variant, activity);
  };
}

std::optional<Task> Lane::run(const Task& task) {
  const std::optional<Tune>& asked = task.step->experiment.tune;
  if (asked && task.job.mode == Mode::measure && has(task.job.variants, asked->variant))
    return tune(task, *asked);

  Outcome outcome = examine(task);
  store(task, std::move(outcome.rows));
  os::throw_if_interrupted();
  return deferred_part(task, outcome);
}

std::unique_ptr<Executor> Lane::executor_for(const Task& task) {
  const std::string stem =
      fmt::format("{}-{}-", file_name_for(task.step->experiment.name), task.case_index);
  station_.keep_output = [this, stem](const std::string& variant, const char* stream,
                                      std::string text) {
    return journal_.keep_output(fmt::format("{}{}.{}.txt", stem, file_name_for(variant), stream),
                                std::move(text));
  };
  return task.step->subject->executor_for(*task.step, task.job, station_);
}

Outcome Lane::examine(const Task& task) {
  const Step& step = *task.step;
  shown_ = &task;
  Outcome outcome =
      culab::examine(step.experiment, *executor_for(task), task.job, step.subject->passes());
  shown_ = nullptr;
  return outcome;
}

/// The winner and the other variants have jobs of their own, since their parameters differ. Each
/// job knows what the other's variants ask of the GPU, so that all get one timer.
std::optional<Task> Lane::tune(const Task& task, const Tune& asked) {
  Task others = task, alone = task;
  std::erase(others.job.variants, asked.variant);
  alone.job.variants = {asked.variant};
  const std::unique_ptr<Executor> executor = executor_for(alone);
  Tuner tuner(task, {alone, *executor}, journal_,
              [&](const std::string& progress) { show_(task, progress, ""); });
  try {
    tuner.search();
    if (const auto census = tuner.race()) others.job.census[asked.variant] = *census;
    Outcome outcome = others.job.variants.empty() ? Outcome{} : examine(others);
    alone.job.census = censuses_of(outcome);
    store(task, std::move(outcome.rows));
    store(
        task,
        {tuner.confirm_winner([&](const Params& values) { return examine_with(alone, values); })});
    return deferred_part(others, outcome);
  } catch (const os::Interrupted&) {
    if (const auto row = tuner.best_so_far()) store(task, {*row});
    throw;
  } catch (const Postponed& postponed) {
    store(task, {postponed.row});
    return std::nullopt;
  }
}

/// The task has one variant.
Evidence Lane::examine_with(Task task, const Params& values) {
  task.job.params = with_values(task.job.params, values);
  Outcome outcome = examine(task);
  if (const auto rest = deferred_part(task, outcome)) outcome = examine(*rest);
  return outcome.rows.at(0);
}

void Lane::store(const Task& task, std::vector<Evidence> rows) {
  const Experiment& experiment = task.step->experiment;
  RowKey key{experiment.name, task.case_index, task.step->sweep.label_at(task.case_index),
             task.job.params};
  if (uses_gpu(experiment)) {
    key.gpu = card_.name;
    key.card = card_.id;
  }
  std::vector<Result> results;
  for (Evidence& row : rows)
    judge_row(experiment, results.emplace_back(Result{key, std::move(row)}));
  journal_.add(std::move(results));
}

}  // namespace culab
