// Comparing, filling and summarising arrays. The same code runs on the host and on the GPU.
#pragma once

#include <cstddef>
#include <cstdint>

#include "worker/verify/scalars.hpp"

namespace culab {

/// A number passes within absolute + relative × |expected|, or if it is the expected one rounded to
/// its own type. Infinity passes only where it is expected.
struct Allowance {
  double absolute = 0, relative = 0;
  bool nan = false;  // NaN passes where it is expected. Without it, none may be expected.
};

constexpr std::size_t nowhere = SIZE_MAX;

struct Differences {
  std::size_t wrong = 0;
  std::size_t first_wrong = nowhere;
  double largest_error = 0;  // Of those that are finite.
  double largest_share = 0;  // The most of its allowance that any error used.
  std::size_t worst_wrong = nowhere;
  double worst_error = 0;  // Of that element. It is infinite if the error is not finite.
};

struct Magnitudes {
  double sum = 0, largest = 0;  // The sum leaves out what is not finite.
  std::size_t finite = 0;
  std::size_t first_nan = nowhere;

  [[nodiscard]] double mean() const { return finite > 0 ? sum / static_cast<double>(finite) : 0; }
};

/// With a stride, it looks only at the last element and at every so many before that.
Differences compare(const Scalars& actual, const Scalars& expected, const Allowance& allowance,
                    std::size_t stride = 1);
bool passes(Scalar type, std::uint64_t bits, double expected, const Allowance& allowance);

Magnitudes magnitudes_of(const Scalars& values);
std::uint64_t checksum_of(const Scalars& values);

/// Gives each element these bits, after an exclusive or with the pattern if there is one.
void fill(const Scalars& target, std::uint64_t bits, const Scalars& pattern = {});

/// Normal with the mean `first` and the deviation `second`, or else uniform between the two.
struct Distribution {
  bool normal = false;
  double first = 0, second = 1;
  double least = 0, most = 0;
};

void draw(const Scalars& target, const Distribution& distribution, std::uint64_t seed);

}  // namespace culab
