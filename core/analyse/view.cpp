#include "analyse/view.hpp"

#include <algorithm>
#include <utility>

#include "analyse/peaks.hpp"
#include "stats/estimate.hpp"

namespace culab {

void put_in_order(Run& run) {
  std::vector<
      std::tuple<const Experiment*, std::size_t, std::string_view, const std::string*, std::size_t>>
      keys;
  for (const Result& result : run.results) {
    const Experiment* experiment = find_named(run.experiments, result.experiment);
    keys.emplace_back(experiment, result.case_index, result.gpu,
                      &*std::ranges::find(experiment->variants, result.variant), keys.size());
  }
  std::ranges::sort(keys);

  // In place, since a second list of a large run's results would double its memory.
  std::vector<std::size_t> wanted;
  wanted.reserve(keys.size());
  for (const auto& key : keys) wanted.push_back(std::get<4>(key));
  for (std::size_t start = 0; start < wanted.size(); ++start) {
    std::size_t place = start;
    while (wanted[place] != start) {
      std::swap(run.results[place], run.results[wanted[place]]);
      place = std::exchange(wanted[place], place);
    }
    wanted[place] = place;
  }
}

View view_of(const Run& run, const Experiment& experiment) {
  const auto mine = [&](const Result& result) { return result.experiment == experiment.name; };
  const auto first = std::ranges::find_if(run.results, mine);
  View view{experiment, {first, std::find_if_not(first, run.results.end(), mine)}};
  for (std::size_t i = 0; i < experiment.subject.params.size(); ++i) {
    const auto differs = [&](const Result& result) {
      return result.params[i] != view.rows[0].params[i];
    };
    if (std::ranges::any_of(view.rows, differs))
      view.varying.push_back(experiment.subject.params[i].name);

    std::map<std::string_view, const Param*> by_label;
    const auto differs_in_label = [&](const Result& result) {
      return !result.label.empty() &&
             *by_label.try_emplace(result.label, &result.params[i]).first->second !=
                 result.params[i];
    };
    if (std::ranges::any_of(view.rows, differs_in_label))
      view.unlabelled.push_back(experiment.subject.params[i].name);
  }
  for (const Result& result : view.rows) {
    add_once(view.gpus, result.gpu);
  }
  return view;
}

std::vector<Rows> cases_of(Rows rows) {
  std::vector<Rows> cases;
  while (!rows.empty()) {
    std::size_t size = 1;
    while (size < rows.size() && rows[size].case_index == rows[0].case_index &&
           rows[size].gpu == rows[0].gpu && rows[size].experiment == rows[0].experiment)
      ++size;
    cases.push_back(rows.first(size));
    rows = rows.subspan(size);
  }
  return cases;
}

std::string case_label(const View& view, const Result& result) {
  const Strings& names = result.label.empty() ? view.varying : view.unlabelled;
  Strings parts{result.label, describe_params(view.experiment.subject, result.params, names),
                view.gpus.size() > 1 ? result.gpu : ""};
  std::erase(parts, "");
  return join(parts, ", ");
}

const Result* baseline_in(const Experiment& experiment, Rows one_case) {
  const auto found = std::ranges::find(one_case, experiment.baseline, &Result::variant);
  return found != one_case.end() && found->seconds ? &*found : nullptr;
}

std::optional<Interval> speedup_over(const Result* baseline, const Result& result) {
  if (baseline == nullptr || !baseline->seconds || !result.seconds || result.seconds->estimate <= 0)
    return std::nullopt;
  if (!is_same_work(baseline->work, result.work)) return std::nullopt;
  return baseline == &result ? Interval{1, 1, 1} : ratio(*baseline->seconds, *result.seconds);
}

std::optional<Interval> kernel_speedup_of(const Result& result) {
  if (result.status != Status::ok || !result.gpu_times || !result.match ||
      !result.match->reference_times)
    return std::nullopt;
  return ratio(result.match->reference_times->total, result.gpu_times->total);
}

double factor_of(const Interval& ratio) {
  return std::max(ratio.estimate, 1 / ratio.estimate);
}

bool is_level(const Interval& ratio) {
  constexpr double least_difference = 1.005;
  return (ratio.low <= 1 && ratio.high >= 1) || factor_of(ratio) < least_difference;
}

const char* leading_rate(const Work& work) {
  return is_mostly_arithmetic(work) ? metric::flops : metric::bandwidth;
}

std::optional<double> metric_of(const Result& result, const std::string& name) {
  const auto found = result.metrics.find(name);
  return found != result.metrics.end() ? std::optional(found->second) : std::nullopt;
}

const Card* card_of(const Run& run, const Result& result) {
  const auto found = std::ranges::find(run.machine.cards, result.card, &Card::id);
  return found != run.machine.cards.end() ? &*found : nullptr;
}

}  // namespace culab
