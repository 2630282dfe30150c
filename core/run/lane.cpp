#include "run/lane.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/signals.hpp"
#include "build/quiet.hpp"
#include "passes/diagnose.hpp"
#include "passes/explain.hpp"
#include "passes/repeats.hpp"
#include "passes/suspicion.hpp"
#include "passes/thorough.hpp"
#include "run/tuner.hpp"

namespace culab {
namespace {

/// The variants that need a worker that never traced, if there are any.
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
  for (const Result& result : outcome.results) {
    if (result.timing && result.timing->census) all[result.variant] = *result.timing->census;
  }
  return all;
}

/// Other names give other results.
std::string file_name_for(const std::string& name) {
  constexpr std::size_t longest = 60;
  std::string safe = name.substr(0, longest);
  std::ranges::replace_if(
      safe, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; }, '_');
  return safe == name ? name : safe + "_" + digest(name).substr(0, 6);
}

}  // namespace

Lane::Lane(const Strings& environment, Journal& journal, KernelBuilder& builder,
           const ShowActivity& show)
    : journal_(journal),
      builder_(builder),
      show_(show),
      supervisor_(environment, {[this](const Card& card) { journal_.add(card_ = card); },
                                [this](const std::string& variant) {
                                  if (task_) show_(*task_, variant);
                                }}) {}

std::optional<Task> Lane::run(const Task& task) {
  if (task.step->program) {
    run_programs(task);
    return std::nullopt;
  }
  const std::optional<Tune>& asked = task.step->experiment.tune;
  if (asked && task.job.mode == Mode::measure && has(task.job.variants, asked->variant))
    return tune(task, *asked);

  Outcome outcome = measure(task);
  journal_.add(std::move(outcome.results));
  return deferred_part(task, outcome);
}

/// 0 if there is no card, or no need to know it.
int Lane::architecture_for(const Plugin& plugin) {
  if (!architecture_ && !plugin.info.kernels.empty()) {
    const Probe probe = probe_gpus_in_worker(supervisor_.environment());
    architecture_ = probe.cards.empty() ? 0 : std::stoi(probe.cards[0].architecture.substr(3));
  }
  return architecture_.value_or(0);
}

Outcome Lane::measure(Task task) {
  const Step& step = *task.step;
  task.job.kernels = builder_.build(step.plugin, task.job.params, architecture_for(step.plugin));
  const auto quiet = keep_quiet();
  task_ = task;

  const bool repeated = task.job.measure.repeats > 1 && task.job.mode != Mode::bare;
  if (repeated) supervisor_.stop_worker();
  Outcome outcome = supervisor_.run(step, task.job);
  if (repeated) repeat_in_fresh_workers(supervisor_, step, task.job, outcome.results);
  if (step.experiment.explain && task.job.mode != Mode::bare) {
    supervisor_.stop_worker();
    explain_results(step, task.job, supervisor_.environment(), outcome.results);
  }
  for (Result& result : outcome.results) complete(task, result);
  task_.reset();
  return outcome;
}

/// The winner and the other variants have jobs of their own, since their parameters differ. Each
/// job knows what the other's variants ask of the GPU, so that all get one timer.
std::optional<Task> Lane::tune(const Task& task, const Tune& asked) {
  Tuner tuner(task,
              {task, asked.variant, supervisor_, builder_, architecture_for(task.step->plugin)},
              journal_, [&](const std::string& progress) { show_(task, progress); });
  try {
    tuner.search();
    Task others = task, alone = task;
    std::erase(others.job.variants, asked.variant);
    if (const auto census = tuner.race()) others.job.census[asked.variant] = *census;
    Outcome outcome = others.job.variants.empty() ? Outcome{} : measure(others);

    alone.job.variants = {asked.variant};
    alone.job.census = censuses_of(outcome);
    journal_.add(std::move(outcome.results));
    journal_row(task, tuner.confirm_winner(
                          [&](const Params& values) { return measure_with(alone, values); }));
    return deferred_part(others, outcome);
  } catch (const os::Interrupted&) {
    if (const auto row = tuner.best_so_far()) journal_row(task, *row);
    throw;
  } catch (const Postponed& postponed) {
    journal_row(task, postponed.result);
    return std::nullopt;
  }
}

/// The task has one variant.
Result Lane::measure_with(Task task, const Params& values) {
  task.job.params = with_values(task.job.params, values);
  Outcome outcome = measure(task);
  if (const auto rest = deferred_part(task, outcome)) outcome = measure(*rest);
  return outcome.results.at(0);
}

void Lane::run_programs(const Task& task) {
  supervisor_.stop_worker();
  if (!gpu_) {
    gpu_ = test_gpu_in_worker(supervisor_.environment());
    for (const Card& card : gpu_->cards) journal_.add(card_ = card);
  }
  for (const std::string& variant : task.job.variants) {
    const bool foreground = task.step->program->foreground;
    if (!foreground) show_(task, variant);
    auto [row, output] =
        examine_program({*task.step, task.job.params, variant, supervisor_.environment(), *gpu_,
                         task.job.mode == Mode::bare, [&](const std::string& activity) {
                           show_(task, foreground ? activity : variant + ", " + activity);
                         }});
    keep_output(task, std::move(output), row);
    journal_row(task, std::move(row));
    os::throw_if_interrupted();
  }
}

void Lane::keep_output(const Task& task, WholeOutput output, Result& row) const {
  const std::string stem = fmt::format("{}-{}-{}", file_name_for(task.step->experiment.name),
                                       task.case_index, file_name_for(row.variant));
  try {
    for (const auto& [text, stream] : {std::pair{&output.out, "stdout"}, {&output.err, "stderr"}}) {
      if (text->empty()) continue;
      row.program->output_files.push_back(
          journal_.keep_output(fmt::format("{}.{}.txt", stem, stream), std::move(*text)));
    }
  } catch (const std::system_error& error) {
    // The row must still be journalled, or resuming would run the program again.
    row.notes.push_back(fmt::format("Its whole output could not be kept: {}.", error.what()));
  }
}

void Lane::journal_row(const Task& task, Result row) {
  label(task, row);
  journal_.add(std::vector{std::move(row)});
}

void Lane::label(const Task& task, Result& result) const {
  const Experiment& experiment = task.step->experiment;
  result.experiment = experiment.name;
  result.case_index = task.case_index;
  result.label = task.step->sweep.label_at(task.case_index);
  result.params = task.job.params;
  if (uses_gpu(experiment)) {
    result.gpu = card_.name;
    result.card = card_.id;
  }
}

void Lane::complete(const Task& task, Result& result) {
  const Experiment& experiment = task.step->experiment;
  label(task, result);
  if (task.job.mode != Mode::bare) {
    confirm_suspicion(supervisor_, *task.step, task.job, result);
    if (experiment.thorough) verify_alone(supervisor_, *task.step, task.job, result);
    for (const SanitizerPass pass : passes_for(experiment, result)) {
      supervisor_.stop_worker();
      const Job bare = job_for_one(task.job, result.variant, Mode::bare);
      result.diagnoses.push_back(diagnose(*task.step, bare, pass, supervisor_.environment()));
    }
    fail_for_sanitizer_faults(result);
  }
}

}  // namespace culab
