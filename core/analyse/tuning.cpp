#include "analyse/tuning.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "stats/estimate.hpp"

namespace culab {
namespace {

constexpr std::size_t most_winners_named = 3;

std::string describe_gain(const Result& result, const Tuning& tuning, const Style& style) {
  if (includes(result.params, result.tuned)) return ", which are the values that it started with";
  const auto gain = gain_of(tuning);
  if (!gain) return "; untuned, it " + style.text(tuning.no_gain);
  if (is_level(*gain)) return ", and no clear gain over untuned";
  return fmt::format(", {} {} than untuned", format_quantity(factor_of(*gain), Unit::times),
                     gain->estimate > 1 ? "faster" : "slower");
}

std::string describe_winner(const View& view, const Result& result, const Tuning& tuning,
                            const Style& style) {
  const auto values = [&](const Params& params) {
    return style.text(describe_params(view.experiment.subject, params));
  };
  const std::string label = case_label(view, result);
  const std::string who = style.name(result.variant),
                    where = label.empty() ? "" : " for " + style.text(label);
  if (result.tuned.empty()) {
    const Trial& best = *ranked(tuning.trials)[0];
    return fmt::format("After {} tried, the best of {} so far{} is {}, at about {}.",
                       count_of(tuning.trials.size(), "candidate"), who, where, values(best.values),
                       format_quantity(best.seconds, Unit::seconds));
  }
  const auto ties = std::ranges::count_if(tuning.finalists, [&](const Finalist& finalist) {
    return finalist.values != result.tuned && is_tied(tuning, finalist);
  });
  return fmt::format(
      "Tuned{}, {} does best with {}{}{}.", where, who, values(result.tuned),
      ties > 0 ? fmt::format(" (tied with {})", count_of(ties, "other candidate")) : "",
      describe_gain(result, tuning, style));
}

/// `all` has the fastest first.
std::optional<Influence> influence_of(std::size_t param, const std::vector<Finalist>& all) {
  const auto others_in = [&](const Finalist& one) {
    std::vector<Value> values;
    for (const Param& other : one.values) values.push_back(other.value);
    values[param] = {};
    return values;
  };
  std::map<std::vector<Value>, const Finalist*> slowest;
  for (const Finalist& one : all) slowest[others_in(one)] = &one;
  for (const Finalist& one : all) {
    const Finalist& worst = *slowest[others_in(one)];
    if (&worst == &one || one.seconds.estimate <= 0) continue;
    const auto& [name, value] = worst.values[param];
    return Influence{name, value, worst.seconds.estimate / one.seconds.estimate};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Interval> gain_of(const Tuning& tuning) {
  if (!tuning.untuned || tuning.finalists.empty() || tuning.finalists[0].seconds.estimate <= 0 ||
      tuning.untuned->estimate <= 0)
    return std::nullopt;
  return ratio(*tuning.untuned, tuning.finalists[0].seconds);
}

bool is_tied(const Tuning& tuning, const Finalist& finalist) {
  const Interval& winner = tuning.finalists[0].seconds;
  return winner.estimate > 0 && is_level(ratio(finalist.seconds, winner));
}

std::vector<Influence> influences_of(const Tuning& tuning) {
  std::vector<Finalist> all;
  for (const Trial* trial : ranked(tuning.trials)) {
    const auto raced = std::ranges::find(tuning.finalists, trial->values, &Finalist::values);
    all.push_back(raced != tuning.finalists.end() ? *raced
                                                  : Finalist{trial->values, {trial->seconds}});
  }
  std::ranges::stable_sort(all, {}, [](const Finalist& one) { return one.seconds.estimate; });
  std::vector<Influence> influences;
  for (std::size_t i = 0; !all.empty() && i < all[0].values.size(); ++i) {
    if (const auto influence = influence_of(i, all)) influences.push_back(*influence);
  }
  std::ranges::stable_sort(influences, std::greater{}, &Influence::cost);
  return influences;
}

std::string describe_search(const Tuning& tuning) {
  const std::size_t tried = tuning.trials.size();
  const std::string count = format_whole(static_cast<std::int64_t>(tried));
  const std::string failures = describe_failures(tuning.trials);
  std::string extent =
      fmt::format("Tried {} of {}", count, count_of(tuning.candidates, "candidate"));
  if (tuning.candidates == 0) extent = fmt::format("Tried {} in a space too large to count", count);
  return extent + (failures.empty() ? ", and none failed." : ": " + failures + ".");
}

std::string describe_winners(const View& view, const Style& style) {
  const auto ran = [](const Result& result) { return result.status != Status::skipped; };
  const auto tried = [](const Result& result) {
    return result.tuning && !result.tuning->trials.empty();
  };
  if (view.experiment.tune && std::ranges::none_of(view.rows, tried) &&
      std::ranges::any_of(view.rows, ran))
    return "Nothing was tuned.";
  Strings sentences;
  std::size_t more = 0;
  const Result* last = nullptr;
  for (const Result& result : view.rows) {
    if (!result.tuning || ranked(result.tuning->trials).empty()) continue;
    const bool again = last != nullptr && !result.tuned.empty() && result.tuned == last->tuned;
    last = &result;
    if (sentences.size() == most_winners_named) {
      ++more;
    } else if (again) {
      sentences.push_back(fmt::format("The same values win for {}{}.",
                                      style.text(case_label(view, result)),
                                      describe_gain(result, *result.tuning, style)));
    } else {
      sentences.push_back(describe_winner(view, result, *result.tuning, style));
    }
  }
  if (more > 0) sentences.push_back(fmt::format("The report has {} more.", count_of(more, "case")));
  return join(sentences, " ");
}

}  // namespace culab
