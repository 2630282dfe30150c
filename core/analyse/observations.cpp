// The answer of an experiment that has no times.

#include <fmt/format.h>

#include "analyse/answer_parts.hpp"

namespace culab {
namespace {

constexpr std::size_t most_observations = 4;

/// A plugin's first note is its own summary. Failing that, its metrics speak.
std::string observation(const View& view, const Result& result, const Style& style) {
  const std::string who = style.name(result.variant);
  if (!result.notes.empty()) {
    return (view.experiment.variants.size() > 1 ? who + ": " : "") +
           style.text(first_sentence(result.notes[0]));
  }
  Strings figures;
  for (const auto& [name, value] : result.metrics) {
    if (name.starts_with("culab.")) continue;
    figures.push_back(
        fmt::format("{} = {}", style.text(name),
                    format_quantity(value, unit_of_metric(view.experiment.subject, name))));
  }
  if (!figures.empty()) return fmt::format("{} gives {}.", who, listed(figures));
  if (result.reference) return who + " is the reference.";
  return who + (result.verified ? " is correct." : " ran.");
}

}  // namespace

std::string describe_observations(const View& view, const Style& style) {
  struct Group {
    std::string name;
    Params common;
  };
  std::vector<Group> groups;
  for (const Result& result : view.rows) {
    if (result.status != Status::ok || groups.size() > most_observations) continue;
    const std::string text = observation(view, result, style);
    Group* group = find_named(groups, text);
    if (group == nullptr) group = &groups.emplace_back(Group{text, result.params});
    std::erase_if(group->common,
                  [&](const Param& param) { return !includes(result.params, {param}); });
  }
  Strings sentences;
  for (const auto& [text, common] : groups) {
    const std::string label = describe_params(view.experiment.subject, common, view.varying);
    sentences.push_back(label.empty() ? text : fmt::format("With {}: {}", style.text(label), text));
  }
  if (sentences.size() > most_observations) sentences.back() = "The table has the rest.";
  return join(sentences, " ");
}

}  // namespace culab
