// Has each timed variant show that it reads its inputs.

#include <algorithm>

#include "passes/probes/hunt.hpp"

namespace culab {

void probe_caches(Hunt& hunt) {
  Strings timed;
  for (const Evidence& row : hunt.bench.rows) {
    const bool known = find_incident(row, Symptom::cached_part) != nullptr;
    if (row.seconds && row.work.inputs > 0 && !known && has(hunt.variants, row.variant))
      timed.push_back(row.variant);
  }
  for (const Evidence& row : hunt.prober.perturb(hunt.base, timed)) {
    Evidence& seen = hunt.seen[row.variant];
    // To fail on made-up inputs in any other way, it must have read them.
    for (const Symptom symptom : {Symptom::cached_answer, Symptom::ignores_inputs}) {
      const Incident* incident = find_incident(row, symptom);
      if (incident == nullptr) continue;
      seen.incidents.push_back(*incident);
      std::erase(hunt.variants, row.variant);
    }
    if (const Gap* gap = find_gap(row, "caches")) seen.not_checked.push_back(*gap);
    seen.probing->reads_inputs = row.probing && row.probing->reads_inputs;
  }
}

}  // namespace culab
