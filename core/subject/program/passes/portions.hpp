// Shares a program's kernels out among runs of a slow tool, so that each kernel is watched at least
// once. The sanitizer can only be told which kernels to watch, and how many launches in all.
#pragma once

#include "model/observed.hpp"

namespace culab {

struct Portion {
  std::vector<std::string> symbols;
  std::size_t launches = 0;  // 0 for all.
};

/// What a tool makes of a launch, in seconds.
struct ToolCost {
  double slowdown = 0, overhead = 0;
  double start = 0;  // Of one more run.

  [[nodiscard]] double of_launch(const OwnKernel& kernel) const {
    return overhead + slowdown * kernel.seconds /
                          static_cast<double>(std::max<std::size_t>(1, kernel.launches));
  }
};

/// The kernels are in the order of their first launches. Each portion takes about `allowance`
/// seconds, or more if the first launches of its kernels alone do.
std::vector<Portion> portion_out(const std::vector<OwnKernel>& kernels, ToolCost cost,
                                 double allowance);

}  // namespace culab
