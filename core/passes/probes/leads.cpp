// Turns a failed probe into a trigger: as small as it can be made, and seen again in a fresh
// process.

#include <algorithm>
#include <cmath>

#include "passes/probes/hunt.hpp"

namespace culab {
namespace {

// For shrinking. Each crash on the way costs a process, and a third of a second.
constexpr double seconds_for_leads = 2.5, thorough_seconds_for_leads = 20,
                 least_seconds_for_lead = 0.5;

class LeadFollower {
 public:
  LeadFollower(Hunt& hunt, const Lead& lead)
      : hunt_(hunt), lead_(lead), smallest_(lead.failed), variant_(lead.failed->variant) {}

  void follow() {
    Trigger trigger{.param = lead_.param};
    if (!lead_.param.empty()) trigger.rule = shrink_own_size();
    for (const SizeAxis& axis : hunt_.layout.sizes) {
      if (axis.name != lead_.param) shrink_other_size(axis);
    }
    Evidence& seen = hunt_.seen[variant_];
    if (confirm(*smallest_, trigger)) return seen.probing->triggers.push_back(trigger);
    trigger.rule = {};
    if (smallest_ != lead_.failed && confirm(*lead_.failed, trigger))
      return seen.probing->triggers.push_back(trigger);
    const std::string why =
        "it failed on one of them in a process that had run other cases, but passed in a fresh "
        "process. It may keep state from one case to the next, or have a race condition. ";
    add_evidence(seen, {.not_checked = {{"probes", "Some other sizes or values",
                                         why + failure_of(*lead_.failed).text}}});
  }

 private:
  static Incident failure_of(const Probed& probed) { return probed.failure.value_or(Incident{}); }

  /// The sanitizer's run is a fresh process too, so a fault that it finds needs no other.
  bool confirm(const Probed& probed, Trigger& trigger) {
    const Symptom symptom = failure_of(probed).symptom;
    const bool may_be_bad_access =
        symptom == Symptom::gpu_fault || symptom == Symptom::overrun ||
        symptom == Symptom::changed_input ||
        (symptom == Symptom::wrong_value && probed.point.inputs == hunt_.base.inputs &&
         !hunt_.bench.experiment.subject.python);
    trigger.sizes = hunt_.sizes_at(probed.point);
    trigger.inputs = probed.point.inputs;
    trigger.elements = largest_buffer(probed.glimpse);
    if (may_be_bad_access) trigger.complaint = locate_fault(hunt_, probed.point, variant_);
    trigger.incident = trigger.complaint ? probed.failure : hunt_.prober.confirm(probed);
    return trigger.incident.has_value();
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
    // What is true of a product of sizes is not true of one of them.
    const bool needs_others =
        shrunk.rule.trait != SizeTrait::above && shrunk.rule.trait != SizeTrait::large &&
        probe(hunt_.base.with(axis.name, shrunk.value)).answer == Answer::right;
    return needs_others ? SizeRule{SizeTrait::combination} : shrunk.rule;
  }

  /// It must still fail in the same way, and still pass without what was found to matter.
  bool accept_if_alike(const ProbePoint& point) {
    const ProbePoint control = lead_.param.empty() ? ProbePoint{point.params, hunt_.base.inputs}
                                                   : point.with(lead_.param, lead_.anchor);
    if (control != point && probe(control).answer != Answer::right) return false;
    const Probed& probed = probe(point);
    if (probed.answer != Answer::wrong ||
        failure_of(probed).symptom != failure_of(*smallest_).symptom)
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

/// One number that should be the same at every size and on every input, such as pi, is one that the
/// variant only approximates. Its tolerance holds for the measured case alone.
bool approximates_constant(const Hunt& hunt, const Probed& failed) {
  const std::vector<Accuracy>& outputs = failed.glimpse.outputs;
  if (outputs.size() != 1 || outputs[0].elements != 1 || outputs[0].epsilon == 0 ||
      !outputs[0].miss || !std::isfinite(outputs[0].miss->error))
    return false;
  std::size_t alike = 0;
  for (const Probed& other : hunt.prober.history()) {
    if (other.variant != failed.variant || other.glimpse.outputs.empty()) continue;
    if (other.glimpse.outputs[0].typical != outputs[0].typical) return false;
    ++alike;
  }
  return alike > 1;
}

/// A failure in the smallest case says less than one that was found by varying a size.
void drop_lesser_leads(Hunt& hunt) {
  const std::vector<Lead> all = hunt.leads;
  std::erase_if(hunt.leads, [&](const Lead& lead) {
    return lead.param.empty() && lead.failed->point.inputs == hunt.base.inputs &&
           std::ranges::any_of(all, [&](const Lead& other) {
             return !other.param.empty() && other.failed->variant == lead.failed->variant;
           });
  });
}

}  // namespace

void follow_leads(Hunt& hunt) {
  drop_lesser_leads(hunt);
  std::erase_if(hunt.leads, [&](const Lead& lead) {
    Evidence& seen = hunt.seen[lead.failed->variant];
    if (!approximates_constant(hunt, *lead.failed)) return has_sanitizer_fault(seen);
    add_evidence(seen, {.not_checked = {{"probes", "Other sizes and values",
                                         "it approximates one fixed number, and its tolerance "
                                         "holds only for the measured case.",
                                         true}}});
    return true;
  });
  const double budget = hunt.thorough() ? thorough_seconds_for_leads : seconds_for_leads;
  for (const Lead& lead : hunt.leads) {
    hunt.prober.allow(
        std::max(least_seconds_for_lead, budget / static_cast<double>(hunt.leads.size())));
    LeadFollower(hunt, lead).follow();
  }
}

}  // namespace culab
