// Finds which parameters are sizes, from their effect on the buffers, and a small case to probe
// from.
#pragma once

#include "passes/probes/prober.hpp"

namespace culab {

struct Layout {
  std::vector<SizeAxis> sizes;
  Params largest;  // The measured case, with the largest sizes that the config asks for.
  Params base;     // The small case.

  [[nodiscard]] std::int64_t largest_of(const SizeAxis& axis) const {
    return std::get<std::int64_t>(find_named(largest, axis.name)->value);
  }
};

/// `candidates` are whole numbers that may be changed, and `largest` has a value for each.
Layout survey_sizes(Prober& prober, const Params& measured, std::vector<SizeAxis> candidates,
                    const Params& largest);

}  // namespace culab
