// A variant that is right in the measured case, and wrong on the inputs of a probe.

#include <fmt/format.h>

#include "judge/rules.hpp"

namespace culab {
namespace {

bool has_other_values(const Inputs& inputs, const Inputs& measured) {
  return inputs.pattern != measured.pattern || inputs.buffer != measured.buffer;
}

std::string_view verb_for(const Trigger& trigger) {
  if (!trigger.incident)
    return trigger.complaint && trigger.complaint->kind == FindingKind::race ? "has a race"
                                                                             : "makes a bad access";
  switch (trigger.incident->symptom) {
    case Symptom::process_died:
    case Symptom::gpu_fault: return "crashes";
    case Symptom::timed_out: return "does not finish";
    case Symptom::launch_refused: return "cannot be launched";
    case Symptom::call_failed: return "fails";
    case Symptom::overrun: return "writes out of bounds";
    default: return "is wrong";
  }
}

/// What the failing inputs have in common. Empty if only the case itself is known.
std::string condition_of(const Trigger& trigger, const Inputs& measured) {
  const Inputs& inputs = trigger.inputs;
  if (inputs.misaligned && !measured.misaligned)
    return "when its buffers start one element past an aligned address";
  if (has_other_values(inputs, measured))
    return fmt::format("when '{}' has {}", inputs.buffer, describe_pattern(inputs.pattern));
  if (inputs.seed != measured.seed) return "on other random values";
  const std::string bound = format_whole(trigger.rule.bound), start = "when " + trigger.param;
  switch (trigger.rule.trait) {
    case SizeTrait::above: return start + " is above " + bound;
    case SizeTrait::below: return start + " is below " + bound;
    case SizeTrait::large: return start + " is large";
    case SizeTrait::small: return start + " is small";
    case SizeTrait::not_multiple: return start + " is not a multiple of " + bound;
    case SizeTrait::not_power_of_two: return start + " is not a power of two";
    case SizeTrait::combination: return "for some combinations of its sizes";
    default: return "";
  }
}

std::string declaration_for(const Trigger& trigger, const Inputs& measured) {
  if (trigger.inputs.misaligned && !measured.misaligned)
    return "add culab::aligned_buffers to CULAB_EXPERIMENT";
  // No range rules these out.
  if (trigger.inputs.pattern == ValuePattern::ties || trigger.inputs.seed != measured.seed)
    return "say so in the config: accept: [{finding: fragile, why: ...}]";
  if (has_other_values(trigger.inputs, measured))
    return fmt::format(
        "declare the range that the values of '{}' must stay in, as in culab::uniform(0, "
        "1).within(0, 1)",
        trigger.inputs.buffer);
  const auto limit = [&](std::string_view field) {
    return fmt::format("declare {} with .{} = {}", trigger.param, field, trigger.rule.bound);
  };
  switch (trigger.rule.trait) {
    case SizeTrait::above: return limit("max");
    case SizeTrait::below: return limit("min");
    case SizeTrait::large: return "give " + trigger.param + " a .max";
    case SizeTrait::small: return "give " + trigger.param + " a .min";
    case SizeTrait::not_multiple: return limit("multiple_of");
    default: return "call culab::skip for them";
  }
}

/// The same in the words of the Python package, or of a config for a KernelBench problem.
std::string python_declaration_for(const Trigger& trigger, const Experiment& experiment) {
  const ValuePattern pattern = trigger.inputs.pattern;
  const bool has_pattern = has_other_values(trigger.inputs, experiment.inputs);
  const bool is_of_size = trigger.inputs == experiment.inputs;
  if ((!has_pattern && !is_of_size) || pattern == ValuePattern::ties)
    return "say so in the config: accept: [{finding: fragile, why: ...}]";
  if (experiment.subject.kind == "problem")
    return fmt::format("say so in a config: keep: [{}]",
                       is_of_size                         ? "sizes"
                       : pattern == ValuePattern::strided ? "strides"
                       : pattern == ValuePattern::varied  ? "weights"
                                                          : "values");
  if (is_of_size)
    return "declare its sizes, as in culab.Size(4096, min=8, multiple_of=8), or call culab.skip";
  if (pattern == ValuePattern::strided)
    return fmt::format("make '{}' with contiguous=True", trigger.inputs.buffer);
  return fmt::format("limit the values of '{}', as in culab.normal(..., within=(0, 1))",
                     trigger.inputs.buffer);
}

Finding tell_trigger(const Trigger& trigger, const Experiment& experiment) {
  const std::string condition = condition_of(trigger, experiment.inputs);
  const std::string sizes = describe_sizes(experiment.subject, trigger.sizes);
  Strings sentences;
  if (condition.empty()) {
    sentences = {fmt::format("It {} {}.", verb_for(trigger),
                             sizes.empty() ? "in another run" : "with " + sizes)};
  } else {
    sentences = {
        fmt::format("It {} {}.", verb_for(trigger), condition),
        sizes.empty() ? "" : fmt::format("The smallest such case that was found has {}.", sizes)};
  }
  const bool refused = trigger.incident && trigger.incident->symptom == Symptom::launch_refused;
  if (trigger.incident)
    sentences.push_back(refused ? message_after(*trigger.incident) : trigger.incident->text);
  if (trigger.complaint) sentences.push_back(describe_complaint(*trigger.complaint));
  std::erase(sentences, "");

  const bool past_32_bits = trigger.elements > INT32_MAX && !trigger.param.empty() && !refused;
  const SourceLine place = trigger.complaint ? line_of(*trigger.complaint) : SourceLine{};
  Finding finding = finding_at(
      place, FindingKind::fragile, Severity::warning, join(sentences, " "),
      fmt::format("{}Fix it or, if it is not meant for such inputs, {}.",
                  past_32_bits ? "A buffer has more than 2^31 elements there, so an index probably "
                                 "overflows 32 bits: compute it in std::size_t. "
                               : "",
                  experiment.subject.python ? python_declaration_for(trigger, experiment)
                                            : declaration_for(trigger, experiment.inputs)));
  if (trigger.incident && contains(trigger.incident->advice, "narrower type"))
    finding.remedy = trigger.incident->advice;
  finding.origin = Origin::probes;
  finding.command = trigger.command;
  return finding;
}

}  // namespace

Findings find_fragility(const Experiment& experiment, const Evidence& evidence) {
  Findings findings;
  if (!evidence.probing) return findings;
  for (const Trigger& trigger : evidence.probing->triggers)
    findings.push_back(tell_trigger(trigger, experiment));
  return findings;
}

}  // namespace culab
