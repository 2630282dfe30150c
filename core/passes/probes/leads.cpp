// Turns a failed probe into a trigger: as small as it can be made, and seen again in a fresh
// process.

#include <algorithm>

#include "passes/probes/hunt.hpp"

namespace culab {
namespace {

constexpr double seconds_for_lead = 1, thorough_seconds_for_lead = 10;

class LeadFollower {
 public:
  LeadFollower(Hunt& hunt, const Lead& lead)
      : hunt_(hunt), lead_(lead), smallest_(lead.failed), variant_(lead.failed->variant) {}

  void follow() {
    hunt_.prober.allow(hunt_.thorough() ? thorough_seconds_for_lead : seconds_for_lead);
    Trigger trigger{.param = lead_.param};
    if (!lead_.param.empty()) trigger.rule = shrink_own_size();
    for (const SizeAxis& axis : hunt_.layout.sizes) {
      if (axis.name != lead_.param) shrink_other_size(axis);
    }
    trigger.incident = hunt_.prober.confirm(*smallest_);
    if (!trigger.incident && smallest_ != lead_.failed) {
      smallest_ = lead_.failed;
      trigger.rule = {};
      trigger.incident = hunt_.prober.confirm(*smallest_);
    }
    Evidence& seen = hunt_.seen[variant_];
    if (!trigger.incident) {
      return add_evidence(
          seen, {.not_checked = {{"probes", "Some other sizes or values",
                                  "it failed a probe in a process that had run others, and passed "
                                  "it in a fresh one. It "
                                  "may keep something from one case to the next, or have a race. " +
                                      lead_.failed->failure.value_or(Incident{}).text}}});
    }
    trigger.sizes = hunt_.sizes_at(smallest_->point);
    trigger.inputs = smallest_->point.inputs;
    trigger.elements = largest_buffer(smallest_->glimpse);
    if (may_be_bad_access(trigger.incident->symptom))
      trigger.complaint = locate_fault(hunt_, smallest_->point, variant_);
    seen.probing->triggers.push_back(trigger);
  }

 private:
  [[nodiscard]] bool may_be_bad_access(Symptom symptom) const {
    return symptom == Symptom::gpu_fault || symptom == Symptom::overrun ||
           symptom == Symptom::changed_input ||
           (symptom == Symptom::wrong_value && lead_.failed->point.inputs == hunt_.base.inputs);
  }

  const Probed& probe(const ProbePoint& point) {
    constexpr double room = 8, least_room = 1e6;
    const double most = std::max(least_room, room * count_elements(lead_.failed->glimpse));
    return hunt_.prober.probe_one(point, variant_,
                                  lead_.failed->glimpse.buffers.empty() ? 0 : most);
  }

  SizeRule shrink_own_size() {
    const ProbePoint line = lead_.failed->point;
    const SizeAxis& axis = *find_named(hunt_.layout.sizes, lead_.param);
    std::map<std::int64_t, Answer> known;
    for (const Probed& earlier : hunt_.prober.history()) {
      const std::int64_t value = earlier.point.size(axis.name);
      if (earlier.variant == variant_ && axis.allows(value) &&
          earlier.point == line.with(axis.name, value))
        known[value] = earlier.answer;
    }
    const auto ask = [&](std::int64_t value) { return probe(line.with(axis.name, value)).answer; };
    if (!axis.allows(lead_.anchor) || ask(lead_.anchor) != Answer::right) return {};
    const Shrunk shrunk = shrink_size(axis, known, lead_.anchor, ask);
    smallest_ = &probe(line.with(axis.name, shrunk.value));
    return shrunk.rule;
  }

  /// It must still fail in the same way, and still pass without what was found to matter.
  bool accept_if_alike(const ProbePoint& point) {
    const ProbePoint control = lead_.param.empty() ? ProbePoint{point.params, hunt_.base.inputs}
                                                   : point.with(lead_.param, lead_.anchor);
    if (control != point && probe(control).answer != Answer::right) return false;
    const Probed& probed = probe(point);
    if (probed.answer != Answer::wrong || probed.failure.value_or(Incident{}).symptom !=
                                              smallest_->failure.value_or(Incident{}).symptom)
      return false;
    smallest_ = &probed;
    return true;
  }

  void shrink_other_size(const SizeAxis& axis) {
    const auto value = [&] { return smallest_->point.size(axis.name); };
    if (value() <= axis.least || accept_if_alike(smallest_->point.with(axis.name, axis.least)))
      return;
    while (halved(axis, value()) < value() &&
           accept_if_alike(smallest_->point.with(axis.name, halved(axis, value()))))
      continue;
  }

  Hunt& hunt_;
  const Lead& lead_;
  const Probed* smallest_;
  std::string variant_;
};

}  // namespace

void follow_lead(Hunt& hunt, const Lead& lead) {
  LeadFollower(hunt, lead).follow();
}

}  // namespace culab
