#include "analyse/answer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analyse/observations.hpp"
#include "analyse/program_answer.hpp"
#include "analyse/speed_answer.hpp"
#include "analyse/tuning.hpp"

namespace culab {
namespace {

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

class Writer {
 public:
  Writer(const Run& run, const View& view, const Style& style)
      : run_(run), view_(view), style_(style) {}

  [[nodiscard]] std::string write() const {
    Strings sentences;
    const Picked failures =
        pick(view_.rows, [](const Result& result) { return is_failure(result.status); });
    for (const std::string& gpu : view_.gpus)
      sentences.push_back(describe_speed(run_, view_, gpu, style_));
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
  [[nodiscard]] std::string failure(const Picked& failures) const {
    if (failures.empty()) return "";
    const auto surprise = std::ranges::find(failures, false, &Result::expected);
    const Result& result = surprise != failures.end() ? **surprise : *failures[0];
    const bool diagnosed = result.status == Status::crashed && !result.diagnoses.empty() &&
                           !result.diagnoses[0].complaints.empty();
    return fmt::format(
        "{}{} {}{}. {}{}", with_case(view_, result, style_), style_.name(result.variant),
        verb_for(result.status), result.expected ? ", as expected" : "",
        diagnosed ? describe_complaint(result.diagnoses[0].complaints[0], style_) + "."
                  : style_.text(first_sentence(result.message)),
        more_failures(failures, result));
  }

  /// One for each variant: on a row that wins, if there is one, and a finding if it can be.
  [[nodiscard]] std::string doubts() const {
    const std::set<const Result*> winning = winning_rows(run_, view_);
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
        return fmt::format("{}{} passes, but the sanitizer objects: {}.",
                           with_case(view_, *result, style_), style_.name(result->variant),
                           describe_complaint(diagnosis.complaints[0], style_));
      }
    }
    return "";
  }

  const Run& run_;
  const View& view_;
  const Style& style_;
};

}  // namespace

std::string answer(const Run& run, const View& view, const Style& style) {
  if (view.experiment.subject.program) return answer_for_programs(view, style);
  return Writer(run, view, style).write();
}

std::string with_case(const View& view, const Result& result, const Style& style) {
  const std::string label = case_label(view, result);
  if (label.empty()) return "";
  return (result.label.empty() ? "With " : "For ") + style.text(label) + ", ";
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
