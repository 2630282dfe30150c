// How a program's outputs and GPU time compare with those of another program.
#pragma once

#include <map>
#include <optional>

#include "base/text.hpp"
#include "model/interval.hpp"

namespace culab {

/// Of all launches of one kernel in a run.
struct KernelTime {
  std::string name;
  Interval seconds;
};

/// From several traced runs.
struct GpuTimes {
  std::size_t runs = 0;
  Interval total;
  std::vector<KernelTime> kernels;  // Longest first.
};

/// By the name of each output, with its numbers rounded.
using OutputDigests = std::map<std::string, std::string>;

struct Match {
  std::string reference;
  bool binding = true;  // The config names the reference. Otherwise it is only the baseline.
  Strings outputs;      // That were compared.
  std::size_t compared = 0, differing = 0;  // Numbers, and what has none: a line or a file.
  std::string first, largest;               // Differences, as clauses.
  Strings left_out;                         // "the number 2 in lines like ... of stdout"
  std::optional<GpuTimes> reference_times;  // From runs that took turns with the row's.
  /// The largest difference within the tolerance, as a share of the number or, if that is larger,
  /// of the mean magnitude in its column.
  double tolerated = 0;
  std::string unsure;  // The first difference that may or may not be rounding, with a remedy.
};

/// "0.007%", rounded up.
std::string describe_tolerated(const Match& match);

}  // namespace culab
