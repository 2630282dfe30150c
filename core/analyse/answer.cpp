#include "analyse/answer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analyse/answer_parts.hpp"
#include "analyse/tuning.hpp"

namespace culab {
namespace {

std::string count_failures(const Picked& failures) {
  const auto expected =
      static_cast<std::size_t>(std::ranges::count(failures, true, &Result::expected));
  const std::size_t surprises = failures.size() - expected;
  return (surprises > 0 ? fmt::format(" {} failed.", count_of(surprises, "more result")) : "") +
         (expected > 0 ? fmt::format(" {} failed as expected.", count_of(expected, "more result"))
                       : "");
}

/// Null if it has no warning. Noise is worth a word here only on a row that wins.
const Finding* doubt_on(const Result& result, bool wins) {
  for (const Finding& finding : result.findings) {
    if (finding.severity == Severity::warning &&
        (wins || finding.kind != FindingKind::unsteady_time))
      return &finding;
  }
  return nullptr;
}

/// The first of each variant, of a few, and surprises before those that are expected.
std::string describe_failures_in(const View& view, const Style& style) {
  constexpr std::size_t most_told = 3;
  Picked failures = pick(view.rows, [](const Result& result) { return is_failure(result.status); });
  std::ranges::stable_sort(failures, {}, &Result::expected);
  Strings variants, messages, sentences;
  Picked rest;
  for (const Result* result : failures) {
    if (sentences.size() == most_told || has(variants, result->variant) ||
        has(messages, result->message)) {
      rest.push_back(result);
      continue;
    }
    variants.push_back(result->variant);
    messages.push_back(result->message);
    sentences.push_back(with_case(view, *result, style) + tell_failure(*result, style));
  }
  return join(sentences, " ") + count_failures(rest);
}

/// One for each variant: on a row that wins, if there is one, and more than noise if it can be.
std::string describe_doubts(const Run& run, const View& view, const Style& style) {
  const std::set<const Result*> winning = winning_rows(run, view);
  struct Doubt {
    std::string name;  // The rest of its sentence.
    Strings variants;
  };
  std::vector<Doubt> all;
  for (const std::string& variant : view.experiment.variants) {
    const Picked doubted = pick(view.rows, [&](const Result& result) {
      return result.variant == variant && result.status == Status::ok &&
             doubt_on(result, winning.contains(&result)) != nullptr;
    });
    if (doubted.empty()) continue;
    const Result* worst = std::ranges::max(doubted, {}, [&](const Result* result) {
      return std::tuple(doubt_on(*result, false) != nullptr, winning.contains(result),
                        result->case_index);
    });
    const Finding& doubt = *doubt_on(*worst, true);
    const std::string label = is_of_measured_case(doubt) ? case_label(view, *worst) : "";
    const std::string text =
        (label.empty() ? "" : " with " + style.text(label)) + ": " + tell_finding(doubt, style);
    Doubt* known = find_named(all, text);
    (known != nullptr ? *known : all.emplace_back(Doubt{text}))
        .variants.push_back(style.name(variant));
  }
  Strings sentences;
  for (const auto& [text, variants] : all) sentences.push_back("⚠ " + listed(variants) + text);
  return join(sentences, " ");
}

}  // namespace

std::string answer(const Run& run, const View& view, const Style& style) {
  if (is_program(view.experiment.subject)) return answer_for_programs(view, style);
  Strings sentences;
  for (const std::string& gpu : view.gpus)
    sentences.push_back(describe_speed(run, view, gpu, style));
  std::erase(sentences, "");
  if (sentences.empty()) sentences.push_back(describe_observations(view, style));
  sentences.insert(sentences.begin(),
                   {describe_failures_in(view, style), describe_winners(view, style)});
  // That a variant is wrong on other inputs matters more than its speed.
  const bool is_fragile = std::ranges::any_of(
      view.rows, [](const Result& row) { return has_finding(row, FindingKind::fragile); });
  sentences.insert(is_fragile ? sentences.begin() + 1 : sentences.end(),
                   describe_doubts(run, view, style));
  std::erase(sentences, "");
  if (!sentences.empty()) return join(sentences, " ");
  if (view.rows.empty()) return "Not run.";
  return "Skipped. " + style.text(first_sentence(view.rows[0].message));
}

std::string with_case(const View& view, const Result& result, const Style& style) {
  const std::string label = case_label(view, result);
  if (label.empty()) return "";
  return (result.label.empty() ? "With " : "For ") + style.text(label) + ", ";
}

std::string first_sentence(const std::string& text) {
  constexpr std::size_t most_bytes = 240;
  const std::string line =
      shortened(text.substr(0, std::min(text.find(". "), text.find('\n'))), most_bytes);
  return line.ends_with('.') || line.ends_with(cut_mark) ? line : line + '.';
}

std::string tell_finding(const Finding& finding, const Style& style) {
  const std::string place = format_place(SourceLine{finding.file, finding.line});
  return (place.empty() ? "" : style.name(place) + ": ") +
         style.text(first_sentence(finding.message));
}

std::string tell_failure(const Result& result, const Style& style) {
  const auto verbs = words("", "is wrong", "crashed", "timed out", "failed");
  // A fault of the GPU is best told by the line that the sanitizer blames for it.
  const Finding* cause = has_finding(result, Severity::error) ? result.findings.data() : nullptr;
  if (result.status == Status::crashed && result.findings.size() > 1 &&
      result.findings[0].line == 0 && result.findings[1].origin == Origin::sanitizer)
    cause = &result.findings[1];
  return fmt::format(
      "{} {}{}. {}", style.name(result.variant), verbs.at(static_cast<std::size_t>(result.status)),
      result.expected ? ", as expected" : "",
      cause != nullptr ? tell_finding(*cause, style) : style.text(first_sentence(result.message)));
}

}  // namespace culab
