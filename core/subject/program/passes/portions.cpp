#include "subject/program/passes/portions.hpp"

#include <algorithm>
#include <span>

namespace culab {
namespace {

using OwnKernels = std::span<const OwnKernel>;

/// At most, before the last of these kernels is first launched.
std::size_t launches_before(const OwnKernel& kernel, const OwnKernel& last) {
  return std::min(kernel.launches, last.first - kernel.first);
}

/// Of the launches that must be watched for the sake of a later kernel.
double seconds_wasted(OwnKernels group, ToolCost cost) {
  double sum = 0, dearest = 0;
  for (const OwnKernel& kernel : group) {
    const std::size_t repeats = std::max<std::size_t>(1, launches_before(kernel, group.back())) - 1;
    sum += static_cast<double>(repeats) * cost.of_launch(kernel);
    if (repeats > 0) dearest = std::max(dearest, cost.of_launch(kernel));
  }
  const std::size_t others = group.back().first - group.front().first + 1;
  return std::min(sum, dearest * static_cast<double>(others - std::min(others, group.size())));
}

Portion portion_of(OwnKernels group, ToolCost cost, double allowance) {
  Portion portion;
  std::size_t all = 0, before_last = 0;
  double seconds = 0, dearest = 0;
  for (const OwnKernel& kernel : group) {
    portion.symbols.push_back(kernel.symbol);
    all += kernel.launches;
    before_last += launches_before(kernel, group.back());
    seconds += static_cast<double>(kernel.launches) * cost.of_launch(kernel);
    dearest = std::max(dearest, cost.of_launch(kernel));
  }
  if (seconds <= allowance) return portion;
  const std::size_t needed = std::min(before_last, group.back().first - group.front().first) + 1;
  portion.launches =
      std::max({needed, group.size(), static_cast<std::size_t>(allowance / dearest)});
  if (portion.launches >= all) portion.launches = 0;
  return portion;
}

}  // namespace

std::vector<Portion> portion_out(const std::vector<OwnKernel>& kernels, ToolCost cost,
                                 double allowance) {
  std::vector<Portion> portions;
  for (OwnKernels rest = kernels; !rest.empty();) {
    std::size_t size = 1;
    while (size < rest.size() &&
           seconds_wasted(rest.first(size + 1), cost) <= allowance + cost.start)
      ++size;
    portions.push_back(portion_of(rest.first(size), cost, allowance));
    rest = rest.subspan(size);
  }
  return portions;
}

}  // namespace culab
