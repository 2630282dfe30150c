// Part of <culab/plugin.cuh>: random values for a buffer.
//
// They depend only on the buffer's name and the config's seed. Probes replace them with harder
// ones, such as very large values, but never with any outside the range that `within` gives.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace culab {

namespace detail {
template <class Distribution>
struct Random {
  /// The range that the kernels are meant for: `culab::uniform(0, 1).within(0, 1)`.
  [[nodiscard]] Distribution within(double lowest, double highest) const {
    Distribution bounded = static_cast<const Distribution&>(*this);
    bounded.least = lowest;
    bounded.most = highest;
    return bounded;
  }

  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
};

template <class Source>
constexpr bool is_random = std::is_base_of_v<Random<Source>, Source>;
}  // namespace detail

/// Values spread evenly between `low` and `high`.
struct uniform : detail::Random<uniform> {
  uniform(double low, double high) : low(low), high(high) {}
  double low, high;
};

/// Values in a bell curve.
struct normal : detail::Random<normal> {
  explicit normal(double mean = 0, double deviation = 1) : mean(mean), deviation(deviation) {}
  double mean, deviation;
};

namespace detail {
inline std::uint64_t seed_for(const char* name, std::uint64_t seed) {
  for (; *name != 0; ++name) seed = (seed + *name) * 0xD1342543DE82EF95;
  return seed;
}

/// From 0 up to 1, by SplitMix64.
__host__ __device__ inline double fraction(std::uint64_t seed, std::size_t index) {
  std::uint64_t bits = (seed + index + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return static_cast<double>((bits ^ (bits >> 31)) >> 11) * 0x1p-53;
}

inline double draw(const uniform& range, std::uint64_t seed, std::size_t index) {
  return range.low + (range.high - range.low) * fraction(seed, index);
}

/// By Box and Muller's method.
inline double draw(const normal& curve, std::uint64_t seed, std::size_t index) {
  const double radius = __builtin_sqrt(-2 * __builtin_log(1 - fraction(seed, 2 * index)));
  const double angle = 6.283185307179586 * fraction(seed, 2 * index + 1);
  return curve.mean + curve.deviation * radius * __builtin_cos(angle);
}

template <class Source>
double draw_within(const Source& source, std::uint64_t seed, std::size_t index) {
  const double value = draw(source, seed, index);
  return value < source.least ? source.least : value > source.most ? source.most : value;
}
}  // namespace detail

}  // namespace culab
