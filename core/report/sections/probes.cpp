// What each variant passed besides its measured cases.

#include <fmt/format.h>

#include "report/sections/sections.hpp"

namespace culab {
namespace {

std::string describe_ranges(const View& view, const Probing& probing) {
  Strings ranges;
  for (const auto& [name, least, most] : probing.ranges) {
    const Unit unit = unit_of_param(view.experiment.subject, name);
    const std::string from = format_whole(least, unit), to = format_whole(most, unit);
    ranges.push_back(least == most ? fmt::format("{} = {}", name, from)
                                   : fmt::format("{} from {} to {}", name, from, to));
  }
  return fmt::format("The output was right at {}, with {}.", count_of(probing.sizes, "other size"),
                     listed(ranges));
}

std::string describe_values(const Probing& probing) {
  Strings parts, patterns;
  for (const ValuePattern pattern : probing.patterns) patterns.push_back(describe_pattern(pattern));
  if (probing.seeds > 0) parts.push_back("with " + count_of(probing.seeds, "other seed"));
  if (probing.misaligned) parts.emplace_back("with misaligned buffers");
  if (!patterns.empty()) parts.push_back("with inputs that had " + listed(patterns));
  return parts.empty() ? "" : fmt::format("It was right {}.", join(parts, ", and "));
}

std::string describe_passed(const View& view, const Probing& probing) {
  Strings sentences{
      probing.ranges.empty() ? "" : describe_ranges(view, probing), describe_values(probing),
      probing.reads_inputs ? "The output changes with the inputs, so it is not a cached answer."
                           : ""};
  Strings tools;
  for (const SanitizerTool tool : probing.tools) tools.emplace_back(name_of(tool));
  const std::string sizes = describe_sizes(view.experiment.subject, probing.sanitized);
  if (!tools.empty())
    sentences.push_back(fmt::format("compute-sanitizer ({}) found no fault{}.", listed(tools),
                                    sizes.empty() ? "" : " with " + sizes));
  if (probing.watched_for_races)
    sentences.emplace_back(
        "No race between warps was seen in global memory; races within a warp are not sought.");
  std::erase(sentences, "");
  return join(sentences, " ");
}

}  // namespace

void add_probes(Document& document, const View& view) {
  constexpr std::size_t most_lines = 20;
  if (is_program(view.experiment.subject) || std::ranges::none_of(view.rows, &Result::verified))
    return;
  if (view.experiment.quick)
    return document.add("### Verified on", "Only the measured cases, since this was a quick run.");
  struct Passed {
    std::string name;  // What was passed, and from which case.
    Strings variants;
  };
  std::vector<Passed> all;
  for (const Result& row : view.rows) {
    std::string text = row.verified && row.probing && row.probing->triggers.empty()
                           ? describe_passed(view, *row.probing)
                           : "";
    if (text.empty()) continue;
    const std::string label = case_label(view, row);
    text = (label.empty() ? ": " : ", starting from " + markdown::text(label) + ": ") +
           markdown::text(text);
    Passed* known = find_named(all, text);
    if (known == nullptr && all.size() < most_lines) known = &all.emplace_back(Passed{text});
    if (known != nullptr) known->variants.push_back(markdown::code(row.variant));
  }
  if (all.empty()) return;
  Strings lines;
  for (const auto& [text, variants] : all) lines.push_back(listed(variants) + text);
  document.add("### Verified on");
  document.add(fmt::format(
      "Besides the measured cases, culab tried to break each variant with other inputs, untimed.{}",
      view.experiment.cases > 1 && !view.experiment.thorough
          ? " It varied only the cases that are named here; `--thorough` varies every case."
          : ""));
  document.add(markdown::bullets(lines));
}

}  // namespace culab
