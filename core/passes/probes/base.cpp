// Finds the small case from which the probes start.

#include <algorithm>
#include <utility>

#include "passes/probes/hunt.hpp"

namespace culab {
namespace {

/// Every size twice as large, as far as the config goes.
ProbePoint doubled(const Hunt& hunt, ProbePoint point) {
  for (const SizeAxis& axis : hunt.layout.sizes) {
    const std::int64_t value = point.size(axis.name);
    if (value > 0)
      point =
          point.with(axis.name, std::min(axis.at_least(2 * value), hunt.layout.largest_of(axis)));
  }
  return point;
}

}  // namespace

/// A kernel that needs whole tiles fails in a case that is too small, and says more if it is probed
/// from one in which it is right.
void find_base(Hunt& hunt) {
  constexpr int most_doublings = 3;
  hunt.base = {hunt.layout.base, hunt.bench.job.inputs};
  hunt.prober.allow(std::max(hunt.prober.seconds_left(), seconds_for_one));
  const auto needs_larger = [](const Probed* probed) {
    return probed->answer == Answer::wrong ||
           (probed->failure && probed->failure->symptom != Symptom::wrong_value &&
            probed->failure->symptom != Symptom::timed_out);
  };
  // The process has run the measured case, of which the plugin may have kept something.
  if (std::ranges::any_of(hunt.prober.probe(hunt.base, hunt.variants), needs_larger)) {
    hunt.prober.begin_again();
    hunt.prober.allow(hunt.prober.seconds_left() + seconds_for_restart);
  }
  const std::vector<const Probed*> smallest = hunt.prober.probe(hunt.base, hunt.variants);
  std::vector<const Probed*> results = smallest;
  for (int doublings = 0; doublings < most_doublings && hunt.prober.has_time() &&
                          std::ranges::any_of(results, needs_larger);
       ++doublings) {
    hunt.base = doubled(hunt, hunt.base);
    results = hunt.prober.probe(hunt.base, hunt.variants);
  }

  const Strings variants = std::exchange(hunt.variants, {});
  for (std::size_t i = 0; i < variants.size(); ++i) {
    const Probed& probed = *results[i];
    if (smallest[i]->answer == Answer::wrong) hunt.leads.push_back({smallest[i]});
    if (probed.answer == Answer::wrong && smallest[i]->answer != Answer::wrong)
      hunt.leads.push_back({&probed});
    if (probed.answer == Answer::wrong) continue;
    if (probed.glimpse.buffers.empty() ||
        (probed.failure && probed.failure->symptom != Symptom::wrong_value)) {
      hunt.seen[variants[i]].not_checked.push_back(
          {"probes", "Other sizes and values",
           "no small case of it could be run" + (probed.failure
                                                     ? ". " + probed.failure->text
                                                     : " in time. --thorough gives it longer.")});
      continue;
    }
    hunt.prober.take_as_base(probed);
    hunt.variants.push_back(variants[i]);
  }
}

}  // namespace culab
