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
    const Incident* incident = find_incident(row, Symptom::cached_answer);
    if (const Incident* ignoring = find_incident(row, Symptom::ignores_inputs)) {
      // A search that finds nothing, say, rightly finds nothing in made-up inputs too.
      if (hunt.prober.answer_changes(hunt.base, row.variant, row.glimpse.value_or({}).digest)) {
        incident = ignoring;
      } else {
        seen.not_checked.push_back({"caches", "Whether its timed runs read the inputs",
                                    "culab tests that by changing the inputs, but the right answer "
                                    "did not change with them.",
                                    true});
      }
    }
    if (incident != nullptr) {
      seen.incidents.push_back(*incident);
      std::erase(hunt.variants, row.variant);
    }
    if (const Gap* gap = find_gap(row, "caches")) seen.not_checked.push_back(*gap);
    seen.probing->reads_inputs = row.probing && row.probing->reads_inputs;
  }
}

}  // namespace culab
