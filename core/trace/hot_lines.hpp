// For the worker and the runner. The injected library does without the model.
#pragma once

#include <map>

#include "model/profile.hpp"
#include "trace/line_finder.hpp"

namespace culab {

/// The samples of a kernel, or of one of its lines.
struct SampleTally {
  std::map<std::string, double> stalls;
  Mix mix;  // In samples.
  double count = 0;

  void add(const LineSamples& samples) {
    count += samples.count;
    if (samples.count > 0) stalls[samples.stall] += samples.count;
    if (samples.stall == "selected")
      mix.shares[std::string(name_of(samples.kind))] += samples.count;
    if (!samples.mark.empty() && !has(mix.marks, samples.mark)) mix.marks.push_back(samples.mark);
  }

  [[nodiscard]] std::string commonest_stall() const {
    return std::ranges::max_element(stalls, {}, [](const auto& stall) { return stall.second; })
        ->first;
  }

  [[nodiscard]] Mix mix_among(double issued) const {
    Mix scaled = mix;
    for (auto& [kind, share] : scaled.shares) share /= issued;
    return scaled;
  }
};

/// Each line's `file` is a whole path, for the runner to quote from.
inline void add_hot_lines(Profile& profile, const std::vector<LineSamples>& all) {
  constexpr std::size_t most_lines = 20;
  constexpr double least_share = 0.02;  // Of the samples, or of the instructions.

  SampleTally whole;
  std::map<SourceLine, SampleTally> lines;
  for (const LineSamples& samples : all) {
    whole.add(samples);
    if (samples.line > 0) lines[{samples.path, static_cast<int>(samples.line)}].add(samples);
  }
  if (whole.count == 0) return;
  const double issued = whole.mix.total();
  profile.stall = whole.commonest_stall();
  profile.mix = whole.mix_among(issued);
  for (const auto& [place, tally] : lines) {
    const Mix mix = tally.mix_among(issued);
    if (std::max(tally.count / whole.count, mix.total()) >= least_share)
      profile.lines.push_back({place, tally.count / whole.count, tally.commonest_stall(), mix});
  }
  std::ranges::stable_sort(profile.lines, std::greater{}, &HotLine::share);
  profile.lines.resize(std::min(profile.lines.size(), most_lines));
}

}  // namespace culab
