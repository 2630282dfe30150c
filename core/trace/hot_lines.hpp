// For the worker and the runner. The injected library does without the model.
#pragma once

#include <map>

#include "model/profile.hpp"
#include "trace/line_sampler.hpp"

namespace culab {

/// Each line's `file` is a whole path, for the runner to quote from.
inline void add_hot_lines(Profile& profile, const std::vector<LineSamples>& all) {
  constexpr std::size_t most_lines = 3;
  constexpr double least_share = 0.05;
  using Stalls = std::map<std::string, double>;
  const auto commonest = [](const Stalls& stalls) {
    return std::ranges::max_element(stalls, {}, &Stalls::value_type::second)->first;
  };

  Stalls overall;
  std::map<SourceLine, Stalls> lines;
  double total = 0;
  for (const LineSamples& samples : all) {
    total += samples.count;
    overall[samples.stall] += samples.count;
    if (samples.line > 0)
      lines[{samples.path, static_cast<int>(samples.line)}][samples.stall] += samples.count;
  }
  if (total == 0) return;
  profile.stall = commonest(overall);
  for (const auto& [place, stalls] : lines) {
    double count = 0;
    for (const auto& [stall, some] : stalls) count += some;
    if (count >= least_share * total)
      profile.lines.push_back({place, count / total, commonest(stalls)});
  }
  std::ranges::stable_sort(profile.lines, std::greater{}, &HotLine::share);
  profile.lines.resize(std::min(profile.lines.size(), most_lines));
}

}  // namespace culab
