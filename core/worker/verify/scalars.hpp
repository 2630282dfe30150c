// The types of numbers that a buffer can hold, and reading, writing and converting one of them.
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
