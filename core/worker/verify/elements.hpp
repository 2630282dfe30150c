// Comparing, filling and summarising arrays. The same code runs on the host and on the GPU.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

namespace culab {

/// What is compared as one: a number, or else some bits that must match.
struct Scalar {
  enum Kind : std::uint8_t {
    opaque,
    signed_integer,
    unsigned_integer,
    f64,
    f32,
    f16,
    bf16,
    e4m3,
    e5m2
  };
  Kind kind = opaque;
  unsigned bytes = 1;  // 1, 2, 4 or 8.

  [[nodiscard]] __host__ __device__ bool integer() const {
    return kind == signed_integer || kind == unsigned_integer;
  }
  [[nodiscard]] __host__ __device__ bool floating() const { return kind != opaque && !integer(); }
};

/// An array in host or device memory. Where two meet, they are in the same kind of memory, and
/// the second repeats if it is shorter.
struct Scalars {
  void* data = nullptr;
  std::size_t count = 0;
  Scalar type;
  bool on_device = false;

  [[nodiscard]] constexpr std::size_t bytes() const { return count * type.bytes; }
};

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

std::uint64_t bits_at(const Scalars& values, std::size_t index);
double to_double(Scalar type, std::uint64_t bits);

/// The nearest number of the type.
std::uint64_t to_bits(Scalar type, double value);

/// What a floating-point type can hold. All zero for any other.
struct Precision {
  double epsilon = 0, tiniest = 0, largest = 0;  // The tiniest is a normal number.
};
Precision precision_of(Scalar type);

/// Of an array in host memory.
double value_at(const Scalars& values, std::size_t index);
void set_value(const Scalars& values, std::size_t index, double value);

}  // namespace culab
