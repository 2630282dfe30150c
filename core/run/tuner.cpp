#include "run/tuner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analyse/peaks.hpp"
#include "base/system.hpp"
#include "build/quiet.hpp"
#include "space/search.hpp"
#include "stats/estimate.hpp"

namespace culab {
namespace {

// Compilers at work can add a tenth to a time.
constexpr double drop_margin = 1.15;
constexpr std::size_t least_finalists = 5, most_finalists = 8;
constexpr int rounds = 3;
constexpr double own_advantage = 0.995;  // Less is no reason to change the case's own values.
constexpr std::size_t most_message_letters = 400;

std::string message_of(const Result& result) {
  std::string message =
      has_finding(result, Severity::error) ? result.findings[0].message : result.message;
  if (result.status == Status::ok)
    message = "The plugin runs it without timing it, so it cannot be tuned.";
  return shortened(message, most_message_letters);
}

}  // namespace

Tuner::Tuner(const Task& task, Trials trials, Journal& journal, Show show)
    : task_(task),
      tune_(task.step->experiment.tune.value_or(Tune{})),
      trials_(std::move(trials)),
      journal_(journal),
      show_(std::move(show)),
      started_(os::now()) {
  for (const std::string& name : tune_.over)
    own_values_.push_back(*find_named(task.job.params, name));
  // A candidate that failed after its trial is there twice.
  std::map<Point, std::size_t> places;
  for (const Trial& trial : journal.trials_of(task.step->experiment.name, task.case_index)) {
    const auto point = point_of(task.step->tuned, trial.values);
    if (!point) continue;
    const auto [place, added] = places.try_emplace(*point, tuning_.trials.size());
    (added ? tuning_.trials.emplace_back() : tuning_.trials[place->second]) = trial;
    seconds_before_ = std::max(seconds_before_, trial.at);
  }
  if (const auto order = ranked(tuning_.trials); !order.empty()) best_ = order[0]->seconds;
}

double Tuner::elapsed() const {
  return seconds_before_ + os::now() - started_;
}

void Tuner::try_candidate(const Params& values) {
  const double drop_above = drop_margin * best_;
  const Result result = trials_.run(values, drop_above);
  Trial trial{values, end_of(result), result.seconds.value_or(Interval{}).estimate};
  if (!passed(trial.end)) {
    trial.message = message_of(result);
  } else if (best_ == 0 || trial.seconds < best_) {
    best_ = trial.seconds;
  } else if (trial.seconds > drop_above) {
    trial.end = TrialEnd::dropped;
  }
  trial.at = std::round(elapsed() * 1000) / 1000;
  journal_.add(OpenTrial{task_.step->experiment.name, task_.case_index, trial});
  tuning_.trials.push_back(trial);
}

/// `earlier` trials were made before this run, and say nothing of its pace.
void Tuner::show_progress(std::size_t planned, std::size_t earlier) const {
  const std::size_t done = tuning_.trials.size();
  std::string text = fmt::format("tuning {}: {}{} tried", tune_.variant, done,
                                 tune_.seconds > 0 ? "" : fmt::format(" of {}", planned));
  if (best_ > 0) text += ", best " + format_quantity(best_, Unit::seconds);
  if (done > earlier) {
    const double pace = (os::now() - started_) / static_cast<double>(done - earlier);
    double left = pace * (static_cast<double>(planned) - static_cast<double>(done));
    if (tune_.seconds > 0) left = std::min(left, tune_.seconds - elapsed());
    text += fmt::format(", {:.0f} s left", std::max(0.0, left));
  }
  show_(text + ";");
}

void Tuner::search() {
  const std::vector<TunedParam>& tuned = task_.step->tuned;
  const Space space = space_of(*task_.step, task_.job.params);
  emptiness_ = why_unsearchable(space, tune_);
  if (!emptiness_.empty()) return;
  Search search(space, tune_.tries, tune_.seed);
  if (tune_.seconds > 0) search.go_by_promise();
  tuning_.candidates = search.count();
  const auto tell = [&](const Trial& trial) {
    if (const auto point = point_of(tuned, trial.values))
      search.tell(*point, passed(trial.end) ? trial.seconds : INFINITY);
  };
  std::ranges::for_each(tuning_.trials, tell);

  const std::size_t earlier = tuning_.trials.size();
  const std::size_t planned =
      search.count() > 0 ? std::min(search.count(), tune_.tries) : tune_.tries;
  const auto has_time = [&] {
    return tune_.seconds == 0 || elapsed() < tune_.seconds || tuning_.trials.empty();
  };
  while (has_time()) {
    show_progress(planned, earlier);
    std::vector<Params> candidates;
    for (const Point& point : search.next(point_of(tuned, own_values_)))
      candidates.push_back(values_at(tuned, point));
    if (candidates.empty()) break;
    trials_.for_each_ready(candidates, [&](const Params& values) {
      try_candidate(values);
      tell(tuning_.trials.back());
      show_progress(planned, earlier);
      return has_time();
    });
  }
}

void Tuner::disqualify(const Params& values, const Result& result) {
  if (values == own_values_) {
    tuning_.untuned.reset();
    tuning_.no_gain = verb_for(end_of(result), 1);
  }
  const auto trial = std::ranges::find(tuning_.trials, values, &Trial::values);
  if (trial == tuning_.trials.end()) return;
  *trial = {values, end_of(result), 0, message_of(result), trial->at};
  journal_.add(OpenTrial{task_.step->experiment.name, task_.case_index, *trial});
}

std::vector<Params> Tuner::choose_finalists() const {
  std::vector<Params> chosen;
  const auto order = ranked(tuning_.trials);
  for (const Trial* trial : order) {
    const bool near = trial->seconds <= drop_margin * order[0]->seconds;
    if (chosen.size() >= (near ? most_finalists : least_finalists)) break;
    chosen.push_back(trial->values);
  }
  return chosen;
}

/// One set of values in the race.
struct Tuner::Entrant {
  Params values;
  bool finalist = true;  // The case's own values run for the gain, even from outside the space.
  std::vector<Interval> times;
  Result last;
};

void Tuner::record_untuned(const Entrant& own, const Entrant& leader) {
  if (is_same_work(own.last.work, leader.last.work)) {
    tuning_.untuned = combine(own.times);
  } else {
    tuning_.no_gain = "does a different amount of work";
  }
}

Boxed<Census> Tuner::race() {
  std::vector<Entrant> entrants;
  for (const Params& values : choose_finalists()) entrants.push_back({values});
  tuning_.finalists.clear();
  if (entrants.empty()) return {};
  const auto own = std::ranges::find(tuning_.trials, own_values_, &Trial::values);
  const bool own_failed = own != tuning_.trials.end() && !passed(own->end);
  if (own_failed) tuning_.no_gain = verb_for(own->end, 1);
  if (!own_failed && std::ranges::count(entrants, own_values_, &Entrant::values) == 0)
    entrants.push_back({own_values_, own != tuning_.trials.end()});
  for (const Entrant& entrant : entrants) trials_.prepare(entrant.values);

  show_(fmt::format("timing the best candidates of {} again;", tune_.variant));
  const auto quiet = keep_quiet();
  for (int round = 0; round < rounds; ++round) {
    std::erase_if(entrants, [&](Entrant& entrant) {
      const Result result = trials_.run(entrant.values, 0);
      if (!result.seconds) disqualify(entrant.values, result);
      entrant.times.push_back(result.seconds.value_or(Interval{}));
      entrant.last = result;
      return !result.seconds;
    });
  }

  std::ranges::sort(entrants, {}, [&](const Entrant& entrant) {
    return combine(entrant.times).estimate * (entrant.values == own_values_ ? own_advantage : 1);
  });
  const auto leader = std::ranges::find_if(entrants, &Entrant::finalist);
  if (leader == entrants.end()) return {};
  for (const Entrant& entrant : entrants) {
    if (entrant.finalist) tuning_.finalists.push_back({entrant.values, combine(entrant.times)});
    if (entrant.values == own_values_) record_untuned(entrant, *leader);
  }
  return leader->last.timing.value_or(Timing{}).census;
}

Evidence Tuner::confirm_winner(const std::function<Evidence(const Params&)>& measure) {
  while (!ranked(tuning_.trials).empty()) {
    if (tuning_.finalists.empty()) {
      race();
      continue;
    }
    const Params values = tuning_.finalists[0].values;
    Evidence row = measure(values);
    const Result result = trials_.judged(row);
    if (result.seconds) {
      row.tuned = values;
      row.tuning = tuning_;
      if (!result.output_checked)
        row.not_checked.push_back({"candidates", "Whether its candidates are right",
                                   "nothing checked them, so a wrong one may have won. Give its "
                                   "outputs expected values that do not come from this variant."});
      return row;
    }
    disqualify(values, result);
    tuning_.finalists.erase(tuning_.finalists.begin());
  }
  return without_winner();
}

Evidence Tuner::without_winner() const {
  const std::vector<Trial>& trials = tuning_.trials;
  const auto failure = std::ranges::find_if(
      trials, [](const Trial& trial) { return trial.end != TrialEnd::skipped; });
  if (!trials.empty() && failure == trials.end())
    return {.variant = tune_.variant,
            .incidents = {{Symptom::cannot_run, trials[0].message}},
            .tuning = Tuning{}};
  const std::string why =
      trials.empty()
          ? fmt::format("In this case, {}.", emptiness_)
          : fmt::format("No candidate passed: {}. With {}: {}", describe_failures(trials),
                        describe_params(task_.step->experiment.subject, failure->values),
                        failure->message);
  return {.variant = tune_.variant, .incidents = {{Symptom::gave_up, why}}, .tuning = tuning_};
}

std::optional<Evidence> Tuner::best_so_far() const {
  if (tuning_.trials.empty()) return std::nullopt;
  return Evidence{
      .variant = tune_.variant,
      .incidents = {{Symptom::cannot_run, "Its tuning was interrupted. --resume goes on with it."}},
      .postponed = true,
      .tuning = Tuning{tuning_.candidates, tuning_.trials}};
}

}  // namespace culab
