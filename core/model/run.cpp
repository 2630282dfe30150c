#include "model/run.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "base/error.hpp"

namespace culab {
namespace {

void check_timeline(const Timeline& timeline) {
  for (const TimelineSpan& span : timeline.spans) {
    if (span.lane >= timeline.lanes.size() || span.name >= timeline.names.size() ||
        !(0 <= span.start && span.start <= span.end && span.end < 1e9))
      throw UsageError("a span of a timeline is not valid");
  }
}

void check_tuning(const Tuning& tuning, const Result& result, const Experiment& experiment) {
  const auto fits = [&](const Params& values) {
    return experiment.tune && names_in(values) == experiment.tune->over;
  };
  const auto is_time = [](double seconds) { return seconds >= 0 && seconds < 1e9; };
  const auto is_sound = [&](const Interval& time) {
    return is_time(time.low) && time.low <= time.estimate && time.estimate <= time.high;
  };
  bool sound = experiment.tune && (result.tuned.empty() || fits(result.tuned)) &&
               is_sound(tuning.untuned.value_or(Interval{}));
  for (const Trial& trial : tuning.trials) sound &= fits(trial.values) && is_time(trial.seconds);
  for (const auto& [values, seconds] : tuning.finalists) sound &= fits(values) && is_sound(seconds);
  if (!sound) throw UsageError("the tuning of '" + experiment.name + "' is not valid");
}

}  // namespace

bool covers(const Expectation& expectation, const Result& result) {
  return (expectation.variant.empty() || expectation.variant == result.variant) &&
         (expectation.label.empty() || expectation.label == result.label) &&
         includes(result.params, expectation.where);
}

Strings find_changed_files(const Experiment& left, const Experiment& right) {
  Strings names;
  for (const auto& [name, digest] : left.files) {
    if (right.files.contains(name) && right.files.at(name) != digest) names.push_back(name);
  }
  return names;
}

void check_consistency(const Run& run) {
  if (run.shard.index < 1 || run.shard.index > run.shard.count || run.shard.count > most_shards)
    throw UsageError("its shard number is not valid");
  std::set<std::tuple<const Experiment*, std::size_t, std::string_view, std::string_view>> seen;
  for (const Result& result : run.results) {
    const Experiment* experiment = find_named(run.experiments, result.experiment);
    if (experiment == nullptr || !has(experiment->variants, result.variant) ||
        result.case_index >= experiment->cases ||
        names_in(result.params) != names_in(experiment->subject.params)) {
      throw UsageError("a result of '" + result.experiment + "' is of no case that it lists");
    }
    if (!seen.emplace(experiment, result.case_index, result.variant, result.gpu).second)
      throw UsageError("a result of '" + result.experiment + "' is there twice");
    if (result.program && result.program->trace) check_timeline(result.program->trace->timeline);
    if (result.tuning) check_tuning(*result.tuning, result, *experiment);
    if (!result.seconds) continue;
    const auto [estimate, low, high] = *result.seconds;
    if (result.status != Status::ok || !result.timing ||
        !(0 <= low && low <= estimate && estimate <= high)) {
      throw UsageError("a time in '" + result.experiment + "' is not valid");
    }
  }
}

bool lacks_results(const Run& run) {
  std::size_t cases = 0, wanted = 0;
  for (const Experiment& experiment : run.experiments) {
    const std::size_t before = run.shard.share_of(cases);
    cases += experiment.cases;
    wanted += (run.shard.share_of(cases) - before) * experiment.variants.size();
  }
  return run.results.size() < wanted;
}

bool is_for_profiler(const Run& run) {
  return has(run.options, "--profile");
}

void add_card(Machine& machine, const Card& card) {
  const auto known = std::ranges::find(machine.cards, card.id, &Card::id);
  if (known != machine.cards.end()) {
    known->shared |= card.shared;
    known->draws |= card.draws;
    return;
  }
  const bool new_model = find_named(machine.cards, card.name) == nullptr;
  if (new_model) machine.gpu += (machine.gpu.empty() ? "" : ", ") + card.name;
  machine.cards.push_back(card);
}

std::string describe_params(const SubjectInfo& plugin, const Params& params) {
  return describe_params(plugin, params, names_in(params));
}

std::string describe_params(const SubjectInfo& plugin, const Params& params, const Strings& names) {
  Strings parts;
  for (const auto& [name, value] : params) {
    if (!has(names, name)) continue;
    const std::string text = format_value(value, unit_of_param(plugin, name));
    parts.push_back(name + " = " + (text.empty() ? "\"\"" : text));
  }
  return join(parts, ", ");
}

std::string describe_sizes(const SubjectInfo& plugin, Params sizes) {
  std::erase_if(sizes, [](const Param& size) { return numeric_value(size.value) == 0; });
  return describe_params(plugin, sizes);
}

}  // namespace culab
