#include "subject/program/trace/suspects.hpp"

namespace culab {

void SuspectReader::add(const Ring::Entry& entry) {
  if (const auto* text = std::get_if<event::Text>(&entry.event)) texts_.add(*text);
  if (const auto* start = std::get_if<event::StartUp>(&entry.event)) problem_ = start->problem;
  if (const auto* suspect = std::get_if<event::Suspect>(&entry.event)) events_.push_back(*suspect);
}

Operation SuspectReader::describe(const event::Step& step) {
  const std::string kernel = step.kernel != 0 ? " " + name_launched(texts_, step.kernel) : "";
  return {texts_.stack(step.stack).place, texts_[step.what] + kernel};
}

std::vector<Suspect> SuspectReader::finish() {
  std::vector<Suspect> suspects;
  for (const auto& [kind, doubt, first, second] : events_) {
    Hazard hazard{kind, describe(first), describe(second)};
    const auto &from = texts_.stack(first.stack).frames, &to = texts_.stack(second.stack).frames;
    if (!from.empty() && !to.empty()) {
      const auto [one, other] = find_parting(from, to);
      hazard.first.place = quote(one);
      hazard.second.place = quote(other);
    }
    if (kind == HazardKind::unordered_streams || kind == HazardKind::early_free) {
      hazard.first.by = first.stream == 0 ? "the default stream" : "another stream";
      hazard.second.by = second.stream == 0 ? "the default stream" : "";
    }
    suspects.push_back({hazard, doubt, first.stream});
  }
  return suspects;
}

}  // namespace culab
