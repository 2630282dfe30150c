#include "analyse/answer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "analyse/best_values.hpp"
#include "analyse/findings.hpp"
#include "analyse/observations.hpp"
#include "analyse/overview.hpp"
#include "analyse/peaks.hpp"
#include "analyse/program_answer.hpp"
#include "analyse/tuning.hpp"

namespace culab {
namespace {

constexpr double most_caches = 5;
constexpr std::size_t most_rates = 3;  // The highest, and the lowest.

using Picked = std::vector<const Result*>;

Picked pick(Rows rows, const auto& wanted) {
  Picked picked;
  for (const Result& result : rows) {
    if (wanted(result)) picked.push_back(&result);
  }
  return picked;
}

double time_of(const Result* result) {
  return result->seconds.value_or(Interval{}).estimate;
}

std::optional<double> rate_of(const Result& result) {
  return metric_of(result, leading_rate(result.work));
}

std::string format_rate(const Result& result) {
  return format_quantity(rate_of(result).value_or(0),
                         unit_of_metric({}, leading_rate(result.work)));
}

std::string more_failures(const Picked& failures, const Result& named) {
  std::size_t surprises = 0, expected = 0;
  for (const Result* result : failures) {
    if (result != &named) ++(result->expected ? expected : surprises);
  }
  return (surprises > 0 ? fmt::format(" {} more failed.", surprises) : "") +
         (expected > 0 ? fmt::format(" {} more failed as expected.", expected) : "");
}

/// The sanitizer's findings have a sentence of their own. Only a row that wins needs its lesser
/// doubts said.
std::string doubt_on(const Result& result, bool wins) {
  for (const Finding& finding : result.findings) {
    const bool said = finding.origin == Origin::sanitizer && finding.kind != FindingKind::unchecked;
    if (finding.severity == Severity::warning && !said) return first_sentence(finding.message);
  }
  return wins && !result.warnings.empty() ? first_sentence(result.warnings[0]) : "";
}

std::string in_words(const Interval& speedup) {
  const double factor = std::max(speedup.estimate, 1 / speedup.estimate);
  if (is_level(speedup)) return factor < 1.05 ? "as fast" : "not clearly faster or slower";
  return format_quantity(factor, Unit::times) + (speedup.estimate > 1 ? " faster" : " slower");
}

class Writer {
 public:
  Writer(const Run& run, const View& view, const Style& style)
      : run_(run), view_(view), style_(style) {}

  [[nodiscard]] std::string write() const {
    Strings sentences;
    const Picked failures =
        pick(view_.rows, [](const Result& result) { return is_failure(result.status); });
    for (const std::string& gpu : view_.gpus) sentences.push_back(speed_on(gpu));
    std::erase(sentences, "");
    if (sentences.empty()) sentences.push_back(describe_observations(view_, style_));
    sentences.insert(sentences.begin(), {failure(failures), describe_winners(view_, style_)});
    sentences.push_back(doubts());
    sentences.push_back(sanitizer());
    std::erase(sentences, "");
    if (!sentences.empty()) return join(sentences, " ");
    return view_.rows.empty() ? "Not run."
                              : "Skipped. " + style_.text(first_sentence(view_.rows[0].message));
  }

 private:
  [[nodiscard]] std::string with_case(const Result& result) const {
    const std::string label = case_label(view_, result);
    if (label.empty()) return "";
    return (result.label.empty() ? "With " : "For ") + style_.text(label) + ", ";
  }

  [[nodiscard]] std::string failure(const Picked& failures) const {
    if (failures.empty()) return "";
    const auto surprise = std::ranges::find(failures, false, &Result::expected);
    const Result& result = surprise != failures.end() ? **surprise : *failures[0];
    const bool diagnosed = result.status == Status::crashed && !result.diagnoses.empty() &&
                           !result.diagnoses[0].complaints.empty();
    return fmt::format("{}{} {}{}. {}{}", with_case(result), style_.name(result.variant),
                       verb_for(result.status), result.expected ? ", as expected" : "",
                       diagnosed
                           ? describe_complaint(result.diagnoses[0].complaints[0], style_) + "."
                           : style_.text(first_sentence(result.message)),
                       more_failures(failures, result));
  }

  /// The fastest row of each case that had a contest, and each row that the answer leads with.
  [[nodiscard]] std::set<const Result*> winning_rows() const {
    std::set<const Result*> rows;
    for (const Rows one_case : cases_of(view_.rows)) {
      const Picked timed = pick(one_case, [](const Result& result) { return result.seconds; });
      if (timed.size() > 1) rows.insert(std::ranges::min(timed, {}, time_of));
    }
    for (const std::string& gpu : view_.gpus) rows.insert(best_on(gpu));
    return rows;
  }

  /// One for each variant: on a row that wins, if there is one, and a finding if it can be.
  [[nodiscard]] std::string doubts() const {
    const std::set<const Result*> winning = winning_rows();
    struct Doubt {
      std::string name;  // The rest of its sentence.
      Strings variants;
    };
    std::vector<Doubt> all;
    for (const std::string& variant : view_.experiment.variants) {
      const Picked doubted = pick(view_.rows, [&](const Result& result) {
        return result.variant == variant && result.status == Status::ok &&
               !doubt_on(result, winning.contains(&result)).empty();
      });
      if (doubted.empty()) continue;
      const Result* worst = std::ranges::max(doubted, {}, [&](const Result* result) {
        return std::tuple(has_finding(*result, Severity::warning), winning.contains(result),
                          result->case_index);
      });
      const std::string label = case_label(view_, *worst);
      const std::string text = (label.empty() ? "" : " with " + style_.text(label)) + ": " +
                               style_.text(doubt_on(*worst, true));
      Doubt* known = find_named(all, text);
      (known != nullptr ? *known : all.emplace_back(Doubt{text}))
          .variants.push_back(style_.name(variant));
    }
    Strings sentences;
    for (const auto& [text, variants] : all) sentences.push_back("⚠ " + listed(variants) + text);
    return join(sentences, " ");
  }

  [[nodiscard]] std::string sanitizer() const {
    const Picked checked = pick(view_.rows, [](const Result& result) {
      return result.status == Status::ok && !result.diagnoses.empty();
    });
    for (const Result* result : checked) {
      for (const Diagnosis& diagnosis : result->diagnoses) {
        if (diagnosis.complaints.empty()) continue;
        return fmt::format("{}{} passes, but the sanitizer objects: {}.", with_case(*result),
                           style_.name(result->variant),
                           describe_complaint(diagnosis.complaints[0], style_));
      }
    }
    return "";
  }

  /// How many times its data would fill L2, up to where L2 no longer flatters a rate.
  [[nodiscard]] double caches_spanned(const Result& result) const {
    const Card* card = card_of(run_, result);
    if (card == nullptr || card->l2_cache <= 0 || result.work.bytes <= 0) return 0;
    if (is_mostly_arithmetic(result.work)) return most_caches;
    return std::min(std::ceil(result.work.footprint / card->l2_cache), most_caches);
  }

  /// The row with the highest rate, from a case larger than L2 if there is one; or, without rates,
  /// the fastest of the last case. Null if none.
  [[nodiscard]] const Result* best_on(const std::string& gpu) const {
    const Picked timed =
        pick(view_.rows, [&](const Result& result) { return result.seconds && result.gpu == gpu; });
    if (timed.empty()) return nullptr;
    return std::ranges::max(timed, {}, [&](const Result* result) {
      return std::tuple(result->verified || result->reference, caches_spanned(*result),
                        rate_of(*result), result->case_index, -time_of(result));
    });
  }

  [[nodiscard]] std::string speed_on(const std::string& gpu) const {
    const Result* best = best_on(gpu);
    if (best == nullptr) return "";
    Picked rivals = pick(view_.rows, [&](const Result& result) {
      return result.seconds && result.gpu == gpu && result.case_index == best->case_index;
    });
    std::ranges::stable_sort(rivals, {}, time_of);

    const bool same_work = std::ranges::all_of(
        rivals, [&](const Result* result) { return is_same_work(result->work, best->work); });
    const bool rate_first =
        rate_of(*best) && (!view_.varying.empty() || is_mostly_arithmetic(best->work));
    if (!same_work) return with_case(*best) + rates(rivals) + "." + unverified(rivals);
    const std::string overview = describe_overview(view_, gpu, style_);
    const std::string lead =
        rate_first ? fmt::format("{} reaches {}", style_.name(best->variant), rate(*best))
                   : fmt::format("{} {} {}", style_.name(rivals[0]->variant),
                                 rivals.size() > 1 && overview.empty() ? "is fastest, at" : "takes",
                                 format_quantity(time_of(rivals[0]), Unit::seconds));
    return describe_best_values(view_, *best, style_) + overview + with_case(*best) + lead + "." +
           ranking(rivals) + launch_bound(rivals) + causes(rivals) + unverified(rivals);
  }

  /// Of these rows, and of any that wins another case.
  [[nodiscard]] std::string unverified(const Picked& rivals) const {
    const std::set<const Result*> winning = winning_rows();
    Strings names, references;
    for (const Result& result : view_.rows) {
      const bool named = winning.contains(&result) || std::ranges::count(rivals, &result) > 0;
      Strings& list = result.reference ? references : names;
      if (named && !result.verified && !has(list, style_.name(result.variant)))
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

  /// Against the baseline or, if that has no time, against the slowest.
  [[nodiscard]] std::string ranking(const Picked& rivals) const {
    const auto named = std::ranges::find(rivals, view_.experiment.baseline, &Result::variant);
    const Result* baseline = named != rivals.end() ? *named : rivals.back();
    Picked others = rivals;
    std::erase(others, baseline);
    Strings parts;
    for (const Result* result : others) {
      const auto speedup = speedup_over(baseline, *result);
      if (!speedup || !is_asked_about(result, others)) continue;
      parts.push_back(style_.name(result->variant) + (parts.empty() ? " is " : " ") +
                      in_words(*speedup));
    }
    if (parts.empty()) return "";
    return fmt::format(" Against {}, {}.", style_.name(baseline->variant), listed(parts));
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
    const auto slowest = std::find_if(rivals.rbegin(), rivals.rend(), [](const Result* result) {
      return !result->profiles.empty() && result->cause != Cause::launch;
    });
    if (slowest == rivals.rend()) return "";
    return fmt::format(" {} is limited by {}.", style_.name((*slowest)->variant),
                       style_.text((*slowest)->limit));
  }

  const Run& run_;
  const View& view_;
  const Style& style_;
};

}  // namespace

std::string answer(const Run& run, const View& view, const Style& style) {
  if (view.experiment.plugin.program) return answer_for_programs(view, style);
  return Writer(run, view, style).write();
}

std::string first_sentence(const std::string& text) {
  const std::string line =
      text.substr(0, std::min({text.find(". "), text.find('\n'), std::size_t{240}}));
  return line.ends_with('.') ? line : line + '.';
}

std::string_view verb_for(Status failure) {
  return words("", "is wrong", "crashed", "timed out", "failed")
      .at(static_cast<std::size_t>(failure));
}

std::string describe_complaint(const Complaint& complaint, const Style& style) {
  std::string text = style.text(complaint.what);
  if (!complaint.kernel.empty()) text += ", in kernel " + style.name(complaint.kernel);
  if (!complaint.location.empty()) text += " at " + style.name(complaint.location);
  if (!complaint.thread.empty()) text += ", by " + style.text(complaint.thread);
  return text;
}

}  // namespace culab
