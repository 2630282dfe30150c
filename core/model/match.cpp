#include "model/match.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace culab {

std::string describe_tolerated(const Match& match) {
  constexpr double least = 1e-4;
  const double percent = std::max(least, 100 * match.tolerated);
  const double step = std::pow(10, std::floor(std::log10(percent)));
  return fmt::format("{:g}%", step * std::ceil(percent / step));
}

}  // namespace culab
