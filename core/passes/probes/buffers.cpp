// Probes buffers that are misaligned, or too long for an index of 32 bits.

#include <cmath>

#include "passes/probes/hunt.hpp"

namespace culab {

void probe_alignment(Hunt& hunt) {
  if (hunt.bench.experiment.subject.aligned_buffers) return;
  ProbePoint point = hunt.base;
  point.inputs.misaligned = true;
  for (const Probed* probed : hunt.prober.probe(point, hunt.variants)) {
    if (probed->answer == Answer::wrong) hunt.leads.push_back({probed});
    if (probed->answer == Answer::unclear && probed->failure)
      hunt.seen[probed->variant].not_checked.push_back(
          {"alignment", "Misaligned buffers, which start one element past an aligned address",
           probed->failure->text, true});
  }
}

/// From the config's own sizes, it raises the first that can take a buffer past 2^31 elements.
void probe_past_32_bits(Hunt& hunt) {
  constexpr double wanted = 0x1.02p31;
  Strings variants = hunt.variants_without_size_lead();
  std::erase_if(variants, [&](const std::string& variant) {
    return !on_device(hunt.bench.experiment.subject, variant);
  });
  if (variants.empty()) return;
  const auto elements_at = [&](const ProbePoint& point) {
    return largest_buffer(hunt.prober.survey(point.params, 0).value_or(Glimpse{}));
  };
  const ProbePoint start{hunt.layout.largest, hunt.base.inputs};
  const double small = elements_at(hunt.base), usual = elements_at(start);
  for (const SizeAxis& axis : hunt.layout.sizes) {
    const std::int64_t value = start.size(axis.name), centre = hunt.base.size(axis.name);
    const double power = std::round(
        std::log2(elements_at(hunt.base.with(axis.name, axis.at_least(2 * centre))) / small));
    if (value == 0 || !(power >= 1) || usual == 0 || usual > 0x1p31) continue;
    const double needed =
        std::ceil(static_cast<double>(value) * std::pow(wanted / usual, 1 / power));
    if (needed > static_cast<double>(axis.most)) continue;

    const ProbePoint huge = start.with(axis.name, axis.at_least(static_cast<std::int64_t>(needed)));
    for (const Probed* probed : hunt.prober.probe(huge, variants, 16 * wanted)) {
      if (probed->answer == Answer::wrong) hunt.leads.push_back({probed, axis.name, value});
      if (probed->answer == Answer::unclear && probed->failure)
        hunt.seen[probed->variant].not_checked.push_back(
            {"sizes", "Buffers of more than 2^31 elements", probed->failure->text, true});
    }
    return;
  }
}

}  // namespace culab
