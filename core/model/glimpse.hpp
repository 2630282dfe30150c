// What a worker tells of one probe, besides whether the variant passed. It is never stored.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace culab {

/// An input, or an output that has expected values. A variant's scratch is neither.
struct CheckedBuffer {
  std::string name;
  double elements = 0;
  bool input = false;
  bool floating = false;
  bool drawn = false;   // It holds random numbers, which a probe may replace.
  bool weight = false;  // Of a model, so that few patterns make sense in it.
};

/// One number of an output.
struct OutputElement {
  std::uint64_t buffer = 0;  // Its id.
  std::size_t index = 0;
};

/// The wrong number of an output that is furthest from its expected value.
struct Miss {
  OutputElement element;
  double error = 0;  // NaN if either is not finite.
  double expected = 0;
  double allowed = 0;
  std::string text;       // As a failure would tell of it.
  bool doubtful = false;  // A reference on the GPU may never have written the expected value.
};

/// How near one output came to its expected values.
struct Accuracy {
  std::string name;
  double elements = 0;
  double largest_error = 0;
  double typical = 0;  // The mean of the expected magnitudes.
  double epsilon = 0;  // Of its type; 0 for an integer.
  double tiniest = 0;  // The smallest normal number of its type.
  std::optional<Miss> miss;
  bool calibrated = false;  // Its tolerance was fitted to the rounding of an honest implementation.
};

/// Moves every floating-point input by about its own rounding, to see how far that moves an
/// expected value. No variant can be asked to be more exact than that.
struct Nudge {
  double share = 0;  // Of each value. It is raised to what the value's type can show.
  int way = 0;       // Ways 0 and 1 are opposite, as are 2 and 3.
  OutputElement watched;
  double terms = 1;  // Of the longest sum that there may be, whose rounding grows with their root.
};

struct Glimpse {
  std::vector<CheckedBuffer> buffers;  // In the order in which the set-up came to them.
  bool too_large = false;              // The last of them passed the job's limit, and ended it.
  double infinities = 0;               // Among the expected values.
  std::vector<Accuracy> outputs;
  std::uint64_t digest = 0;       // Of what its first run wrote. Only in a test for caches.
  std::optional<double> watched;  // The expected value that a nudge asked for.
};

inline double largest_buffer(const Glimpse& glimpse) {
  double largest = 0;
  for (const CheckedBuffer& buffer : glimpse.buffers) largest = std::max(largest, buffer.elements);
  return largest;
}

inline double count_elements(const Glimpse& glimpse) {
  double total = 0;
  for (const CheckedBuffer& buffer : glimpse.buffers) total += buffer.elements;
  return total;
}

}  // namespace culab
