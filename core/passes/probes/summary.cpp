// What a variant's probes came to, apart from its triggers.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "passes/probes/hunt.hpp"

namespace culab {
namespace {

void count_passed(const Hunt& hunt, const std::string& variant, Probing& probing) {
  std::set<ValuePattern> patterns;
  for (const Probed& probed : hunt.prober.history()) {
    if (probed.variant != variant || probed.answer != Answer::right) continue;
    const Inputs &inputs = probed.point.inputs, &usual = hunt.base.inputs;
    if (inputs.pattern != usual.pattern) patterns.insert(inputs.pattern);
    probing.seeds += inputs.seed != usual.seed && probed.point.params == hunt.base.params ? 1 : 0;
    probing.misaligned |= inputs.misaligned;
    if (inputs != usual || probed.point.params == hunt.bench.job.params) continue;
    ++probing.sizes;
    for (const SizeAxis& axis : hunt.layout.sizes) {
      const std::int64_t value = probed.point.size(axis.name);
      if (value == 0) continue;
      SizeRange* range = find_named(probing.ranges, axis.name);
      if (range == nullptr)
        range = &probing.ranges.emplace_back(SizeRange{axis.name, value, value});
      *range = {axis.name, std::min(range->least, value), std::max(range->most, value)};
    }
  }
  probing.patterns.assign(patterns.begin(), patterns.end());
}

/// A call of culab::skip declares a domain. Any other refusal may be an accident.
void note_refusals(const Hunt& hunt, const std::string& variant, Evidence& seen) {
  const auto refused = std::ranges::find_if(hunt.prober.history(), [&](const Probed& probed) {
    return probed.variant == variant && probed.answer == Answer::unclear && probed.failure &&
           probed.point.inputs == hunt.base.inputs &&
           probed.failure->symptom != Symptom::cannot_run &&
           probed.failure->symptom != Symptom::wrong_value;
  });
  if (refused == hunt.prober.history().end() || !has(hunt.variants, variant)) return;
  seen.not_checked.push_back(
      {"sizes", "Sizes that the plugin refused or could not run",
       fmt::format(
           "the first such case has {}. {}{}",
           describe_params(hunt.bench.experiment.subject, hunt.sizes_at(refused->point)),
           refused->failure->text,
           hunt.bench.experiment.subject.python
               ? ""
               : " To declare which sizes it supports, use min, max, multiple_of or culab::skip."),
       true});
}

void note_rounding(const Hunt& hunt, const std::string& variant, Evidence& seen) {
  Strings patterns;
  for (const Probed& probed : hunt.prober.history()) {
    const ValuePattern pattern = probed.point.inputs.pattern;
    if (probed.variant == variant && probed.answer == Answer::unclear && probed.failure &&
        probed.failure->symptom == Symptom::wrong_value && pattern != hunt.base.inputs.pattern &&
        std::ranges::count(seen.probing->patterns, pattern) == 0 &&
        !has(patterns, describe_pattern(pattern)))
      patterns.push_back(describe_pattern(pattern));
  }
  if (!patterns.empty())
    seen.not_checked.push_back(
        {"values", "Inputs with " + listed(patterns),
         "its errors were beyond the tolerance there, but rounding may account for them.", true});
}

}  // namespace

void summarise(const Hunt& hunt, Evidence& seen) {
  count_passed(hunt, seen.variant, *seen.probing);
  note_refusals(hunt, seen.variant, seen);
  note_rounding(hunt, seen.variant, seen);
}

}  // namespace culab
