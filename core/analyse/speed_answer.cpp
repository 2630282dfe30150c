// The part of an answer that says how fast the variants are, and why.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analyse/answer_parts.hpp"
#include "analyse/peaks.hpp"

namespace culab {
namespace {

constexpr double most_caches = 5;
constexpr std::size_t most_rates = 3;  // The highest, and the lowest.

double time_of(const Result* result) {
  return result->seconds.value_or(Interval{}).estimate;
}

/// Of one call among many, which the host may be slower to make than the GPU is to run.
double time_in_loop(const Result* result) {
  return std::max(time_of(result), metric_of(*result, metric::host_time).value_or(0));
}

std::optional<double> rate_of(const Result& result) {
  return metric_of(result, leading_rate(result.work));
}

std::string format_rate(const Result& result) {
  return format_quantity(rate_of(result).value_or(0),
                         unit_of_metric({}, leading_rate(result.work)));
}

/// The fastest first. One that does not read its inputs is no rival to those that do.
Picked contenders_among(Picked timed) {
  std::ranges::stable_sort(timed, {}, time_of);
  Picked honest = timed;
  std::erase_if(honest, [](const Result* result) {
    return find_incident(*result, Symptom::ignores_inputs) != nullptr && !result->verified;
  });
  // Nor does one lead that is known to be faulty. Its warning follows in the answer.
  const auto is_faulty = [](const Result* result) {
    return std::ranges::any_of(result->findings, [](const Finding& finding) {
      return finding.severity == Severity::warning &&
             (finding.kind == FindingKind::fragile || finding.kind == FindingKind::escaped_work);
    });
  };
  honest.erase(honest.begin(), std::ranges::find_if_not(honest, is_faulty));
  return honest.empty() ? timed : honest;
}

bool is_as_fast(const Interval& speedup) {
  return is_level(speedup) && factor_of(speedup) < 1.05;
}

std::string in_words(const Interval& speedup) {
  if (is_as_fast(speedup)) return "as fast";
  if (is_level(speedup)) return "not clearly faster or slower";
  constexpr double widest_firm = 1.5;  // About ±20%.
  return (speedup.high > widest_firm * speedup.low ? "roughly " : "") +
         format_quantity(factor_of(speedup), Unit::times) +
         (speedup.estimate > 1 ? " faster" : " slower");
}

bool is_explained(const Result* result) {
  return !result->profiles.empty() && result->cause != Cause::launch;
}

/// How many times its data would fill L2, up to where L2 no longer flatters a rate.
double caches_spanned(const Run& run, const Result& result) {
  const Card* card = card_of(run, result);
  if (card == nullptr || card->l2_cache <= 0 || result.work.bytes <= 0) return 0;
  if (is_mostly_arithmetic(result.work)) return most_caches;
  return std::min(std::ceil(result.work.footprint / card->l2_cache), most_caches);
}

/// The row with the highest rate, from a case larger than L2 if there is one; or, without rates,
/// the fastest of the last case. Null if none.
const Result* best_on(const Run& run, const View& view, const std::string& gpu) {
  const Picked timed =
      pick(view.rows, [&](const Result& result) { return result.seconds && result.gpu == gpu; });
  if (timed.empty()) return nullptr;
  return std::ranges::max(timed, {}, [&](const Result* result) {
    return std::tuple(result->verified || result->reference, caches_spanned(run, *result),
                      rate_of(*result), result->case_index, -time_of(result));
  });
}

class SpeedWriter {
 public:
  SpeedWriter(const Run& run, const View& view, const Style& style)
      : run_(run), view_(view), style_(style) {}

  [[nodiscard]] std::string speed_on(const std::string& gpu) const {
    const Result* best = best_on(run_, view_, gpu);
    if (best == nullptr) return "";
    const Picked rivals = contenders_among(pick(view_.rows, [&](const Result& result) {
      return result.seconds && result.gpu == gpu && result.case_index == best->case_index;
    }));

    const bool same_work = std::ranges::all_of(
        rivals, [&](const Result* result) { return is_same_work(result->work, best->work); });
    const bool rate_first =
        rate_of(*best) && (!view_.varying.empty() || is_mostly_arithmetic(best->work));
    if (!same_work)
      return with_case(view_, *best, style_) + rates(rivals) + "." + unverified(rivals);
    const std::string overview = describe_overview(view_, gpu, style_);
    const Result* leader = rate_first && std::ranges::count(rivals, best) > 0 ? best : rivals[0];
    const std::string figure = rate_first
                                   ? "reaches " + rate(*leader)
                                   : verb_for(*leader, rivals.size() > 1 && overview.empty()) +
                                         format_quantity(time_of(leader), Unit::seconds);
    const std::string lead =
        with_case(view_, *best, style_) + style_.name(leader->variant) + " " + figure;
    const std::string rest =
        rivals.size() == 1 && is_explained(leader)
            ? ", limited by " + style_.text(leader->limit) + "."
            : ranking(rivals, leader) + "." + launch_bound(rivals) + causes(rivals);
    return describe_best_values(view_, *best, style_) + overview + lead + rest +
           (rate_first ? onset(*leader) : "") + bound_by_host(gpu) + passed_over(gpu) +
           unverified(rivals);
  }

 private:
  [[nodiscard]] std::string verb_for(const Result& leader, bool is_compared) const {
    if (is_compared) return "is fastest, at ";
    const bool others_fail = std::ranges::any_of(view_.rows, [&](const Result& row) {
      return row.variant != leader.variant && is_failure(row.status);
    });
    return others_fail && leader.verified ? "is correct, and takes " : "takes ";
  }

  /// In a sweep of one parameter, the first case in which it nearly reaches its best rate.
  [[nodiscard]] std::string onset(const Result& best) const {
    constexpr double nearly = 0.9;
    if (view_.varying.size() != 1 || !best.label.empty()) return "";
    const Result& first = *std::ranges::find_if(view_.rows, [&](const Result& row) {
      return &row == &best || (row.variant == best.variant && row.gpu == best.gpu &&
                               rate_of(row) >= nearly * rate_of(best).value_or(0));
    });
    // A higher rate than the best is one that L2 flatters.
    if (&first == &best || rate_of(first) > rate_of(best)) return "";
    const bool is_helped = caches_spanned(run_, first) < caches_spanned(run_, best);
    return fmt::format(" {} already reaches {} with {}{}.", style_.name(best.variant),
                       format_rate(first), style_.text(case_label(view_, first)),
                       is_helped ? ", but there L2 holds part of the data" : "");
  }

  /// For Python, of the first case whose winner a loop of calls could not keep busy.
  [[nodiscard]] std::string bound_by_host(const std::string& gpu) const {
    for (const Rows one_case : cases_of(view_.rows)) {
      const Result* fastest = fastest_in(one_case);
      if (fastest == nullptr || fastest->gpu != gpu) continue;
      if (time_in_loop(fastest) == time_of(fastest)) continue;
      const Result* in_loop = std::ranges::min(
          contenders_among(pick(one_case, [](const Result& row) { return row.seconds; })), {},
          time_in_loop);
      const auto each = [](const Result* row) {
        return format_quantity(time_in_loop(row), Unit::seconds);
      };
      return fmt::format(
          " These are the GPU's times. {}{} also takes {} on the host for each call, which limits "
          "a loop of calls unless that is a CUDA graph.{}",
          with_case(view_, *fastest, style_), style_.name(fastest->variant), each(fastest),
          in_loop == fastest ? ""
                             : fmt::format(" Without a graph, {} is fastest, at {} a call.",
                                           style_.name(in_loop->variant), each(in_loop)));
    }
    return "";
  }

  /// Those that would have won a case but for a fault.
  [[nodiscard]] std::string passed_over(const std::string& gpu) const {
    Strings names;
    for (const Rows one_case : cases_of(view_.rows)) {
      const Picked timed =
          pick(one_case, [&](const Result& row) { return row.seconds && row.gpu == gpu; });
      if (timed.empty()) continue;
      const double best = time_of(contenders_among(timed).front());
      for (const Result* row : timed) {
        if (time_of(row) < best) add_once(names, style_.name(row->variant));
      }
    }
    return names.empty()
               ? ""
               : fmt::format(" The shorter time of {} does not count, because of a fault.",
                             listed(names));
  }

  /// Of these rows, and of any that wins another case.
  [[nodiscard]] std::string unverified(const Picked& rivals) const {
    const std::set<const Result*> winning = winning_rows(run_, view_);
    Strings names, references;
    for (const Result& result : view_.rows) {
      const bool named = winning.contains(&result) || std::ranges::count(rivals, &result) > 0;
      Strings& list = result.reference ? references : names;
      // What a probe has found is told with the warnings.
      if (named && !result.verified && !result.output_checked &&
          !has(list, style_.name(result.variant)))
        list.push_back(style_.name(result.variant));
    }
    return (references.empty() ? "" : fmt::format(" The reference is {}.", listed(references))) +
           (names.empty() ? "" : fmt::format(" The output of {} was not verified.", listed(names)));
  }

  [[nodiscard]] std::string rate(const Result& result) const {
    const Card* card = card_of(run_, result);
    const auto with_share = [&](double peak, std::string_view whose) {
      return fmt::format("{} ({} of the {} peak)", format_rate(result),
                         format_quantity(rate_of(result).value_or(0) / peak, Unit::percent), whose);
    };
    if (card == nullptr || result.cause == Cause::none) return format_rate(result);
    if (is_mostly_arithmetic(result.work)) {
      const auto peak = peak_of(*card, result.work.arithmetic);
      return peak ? with_share(*peak, label_of(result.work.arithmetic)) : format_rate(result);
    }
    if (result.cause == Cause::l2) return format_rate(result) + " (with the help of L2)";
    const bool memory_bound = result.cause == Cause::memory && card->peak_bandwidth > 0;
    return memory_bound ? with_share(card->peak_bandwidth, "memory's") : format_rate(result);
  }

  [[nodiscard]] std::string rates(Picked rivals) const {
    std::ranges::stable_sort(rivals, std::greater{},
                             [](const Result* result) { return rate_of(*result); });
    if (rivals.size() > most_rates) rivals.erase(rivals.begin() + most_rates - 1, rivals.end() - 1);
    Strings parts;
    for (const Result* result : rivals)
      parts.push_back(fmt::format("{} {}{}", style_.name(result->variant),
                                  parts.empty() ? "reaches " : "",
                                  parts.empty() ? rate(*result) : format_rate(*result)));
    return listed(parts);
  }

  /// The fastest but the baseline, and those that an expectation asks about. The table has the
  /// rest.
  [[nodiscard]] bool is_asked_about(const Result* result, const Picked& others) const {
    return result == others[0] || others.size() <= 2 ||
           std::ranges::count(view_.experiment.expect, result->variant, &Expectation::variant) > 0;
  }

  /// If the baseline has no time, the slowest stands in for it.
  [[nodiscard]] const Result* baseline_among(const Picked& rivals) const {
    const auto named = std::ranges::find(rivals, view_.experiment.baseline, &Result::variant);
    return named != rivals.end() ? *named : rivals.back();
  }

  /// Ends the sentence that gives the leader's figure.
  [[nodiscard]] std::string ranking(const Picked& rivals, const Result* leader) const {
    const Result* baseline = baseline_among(rivals);
    Picked others = rivals;
    std::erase(others, baseline);
    Strings parts;
    std::string of_leader;
    for (const Result* result : others) {
      const auto speedup = speedup_over(baseline, *result);
      if (!speedup || !is_asked_about(result, others)) continue;
      parts.push_back(style_.name(result->variant) + (parts.empty() ? " is " : " ") +
                      in_words(*speedup));
      if (result == leader)
        of_leader = in_words(*speedup) + (is_as_fast(*speedup) ? " as" : " than");
    }
    if (parts.empty()) return "";
    if (leader == baseline) return "; " + listed(parts);
    if (parts.size() == 1 && !of_leader.empty())
      return fmt::format(", {} {}", of_leader, style_.name(baseline->variant));
    return fmt::format(": against {}, {}", style_.name(baseline->variant), listed(parts));
  }

  [[nodiscard]] std::string launch_bound(const Picked& rivals) const {
    Strings names;
    for (const Result* result : rivals) {
      if (result->cause == Cause::launch) names.push_back(style_.name(result->variant));
    }
    return names.empty()
               ? ""
               : fmt::format(" The time of {} is mostly the cost of launching.", listed(names));
  }

  /// Of the slowest, which has the most to gain.
  [[nodiscard]] std::string causes(const Picked& rivals) const {
    const auto slowest = std::find_if(rivals.rbegin(), rivals.rend(), is_explained);
    if (slowest == rivals.rend()) return "";
    return fmt::format(" {} is {}limited by {}.", style_.name((*slowest)->variant),
                       lag(**slowest, rivals), style_.text((*slowest)->limit));
  }

  /// How far it is behind the fastest, unless the ranking has told of it.
  [[nodiscard]] std::string lag(const Result& slow, const Picked& rivals) const {
    const auto speedup = speedup_over(rivals[0], slow);
    const Result* baseline = baseline_among(rivals);
    Picked others = rivals;
    std::erase(others, baseline);
    if (&slow == baseline || is_asked_about(&slow, others) || !speedup || is_level(*speedup))
      return "";
    return fmt::format("{} than {}, and is ", in_words(*speedup), style_.name(rivals[0]->variant));
  }

  const Run& run_;
  const View& view_;
  const Style& style_;
};

}  // namespace

std::string describe_speed(const Run& run, const View& view, const std::string& gpu,
                           const Style& style) {
  return SpeedWriter(run, view, style).speed_on(gpu);
}

const Result* fastest_in(Rows one_case) {
  const Picked timed =
      contenders_among(pick(one_case, [](const Result& result) { return result.seconds; }));
  return timed.size() > 1 ? timed.front() : nullptr;
}

std::set<const Result*> winning_rows(const Run& run, const View& view) {
  std::set<const Result*> rows;
  for (const Rows one_case : cases_of(view.rows)) {
    if (const Result* fastest = fastest_in(one_case)) rows.insert(fastest);
  }
  for (const std::string& gpu : view.gpus) rows.insert(best_on(run, view, gpu));
  return rows;
}

}  // namespace culab
