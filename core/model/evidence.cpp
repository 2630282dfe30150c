#include "model/evidence.hpp"

#include <algorithm>

namespace culab {
namespace {

template <class Item>
const Item* first_where(const std::vector<Item>& items, const auto& wanted) {
  const auto found = std::ranges::find_if(items, wanted);
  return found != items.end() ? &*found : nullptr;
}

template <class Item>
void add_new(std::vector<Item>& items, const std::vector<Item>& more) {
  for (const Item& item : more) {
    if (std::ranges::count(items, item) == 0) items.push_back(item);
  }
}

}  // namespace

void add_evidence(Evidence& row, const Evidence& more) {
  add_new(row.incidents, more.incidents);
  add_new(row.not_checked, more.not_checked);
  add_new(row.tried, more.tried);
  row.postponed |= more.postponed;
  row.output_checked |= more.output_checked;
  row.reference |= more.reference;
  if (more.match) row.match = more.match;
  if (more.gpu_times) row.gpu_times = more.gpu_times;
  if (more.output_digests) row.output_digests = more.output_digests;
  if (more.probing) row.probing = more.probing;
  row.diagnoses.insert(row.diagnoses.end(), more.diagnoses.begin(), more.diagnoses.end());
  row.hazards.insert(row.hazards.end(), more.hazards.begin(), more.hazards.end());
  row.profiles.insert(row.profiles.end(), more.profiles.begin(), more.profiles.end());
}

const Incident* find_incident(const Evidence& evidence, Symptom symptom) {
  return first_where(evidence.incidents,
                     [&](const Incident& incident) { return incident.symptom == symptom; });
}

const Gap* find_gap(const Evidence& evidence, std::string_view check) {
  return first_where(evidence.not_checked, [&](const Gap& gap) { return gap.check == check; });
}

const Incident* find_failure(const Evidence& evidence) {
  return first_where(evidence.incidents,
                     [](const Incident& incident) { return is_final(incident.symptom); });
}

const Gap* find_required_gap(const Evidence& evidence) {
  return first_where(evidence.not_checked, [](const Gap& gap) { return !gap.optional; });
}

const Gap* find_sanitizer_gap(const Evidence& evidence) {
  return first_where(evidence.not_checked, [](const Gap& gap) {
    return !gap.optional && (gap.check == sanitizer_check || from_name<SanitizerTool>(gap.check));
  });
}

bool has_sanitizer_fault(const Evidence& evidence) {
  return std::ranges::any_of(evidence.diagnoses, [](const Diagnosis& diagnosis) {
    return std::ranges::any_of(diagnosis.complaints, is_fault);
  });
}

bool has_memory_fault(const Evidence& evidence) {
  return find_incident(evidence, Symptom::gpu_fault) != nullptr ||
         find_incident(evidence, Symptom::overrun) != nullptr;
}

}  // namespace culab
