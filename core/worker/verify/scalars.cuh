// What scalars.hpp does for one number, inline and for both sides, so that kernels can use it too.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <cstring>

#include "worker/verify/scalars.hpp"

namespace culab {

__host__ __device__ inline std::uint64_t load(const Scalars& values, std::size_t index) {
  if (index >= values.count) index = values.count == 1 ? 0 : index % values.count;
  switch (values.type.bytes) {
    case 8: return static_cast<const std::uint64_t*>(values.data)[index];
    case 4: return static_cast<const std::uint32_t*>(values.data)[index];
    case 2: return static_cast<const std::uint16_t*>(values.data)[index];
    default: return static_cast<const std::uint8_t*>(values.data)[index];
  }
}

__host__ __device__ inline void store(const Scalars& values, std::size_t index,
                                      std::uint64_t bits) {
  switch (values.type.bytes) {
    case 8: static_cast<std::uint64_t*>(values.data)[index] = bits; break;
    case 4: static_cast<std::uint32_t*>(values.data)[index] = bits; break;
    case 2: static_cast<std::uint16_t*>(values.data)[index] = bits; break;
    default: static_cast<std::uint8_t*>(values.data)[index] = bits;
  }
}

template <class T>
__host__ __device__ inline T from_bits(std::uint64_t bits) {
  T value;
  memcpy(static_cast<void*>(&value), &bits, sizeof value);
  return value;
}

template <class T>
__host__ __device__ inline std::uint64_t bits_from(T value) {
  std::uint64_t bits = 0;
  memcpy(&bits, &value, sizeof value);
  return bits;
}

__host__ __device__ inline double value_of(Scalar type, std::uint64_t bits) {
  const unsigned spare = 64 - 8 * type.bytes;
  switch (type.kind) {
    case Scalar::f64: return from_bits<double>(bits);
    case Scalar::f32: return from_bits<float>(bits);
    case Scalar::f16: return static_cast<float>(from_bits<__half>(bits));
    case Scalar::bf16: return static_cast<float>(from_bits<__nv_bfloat16>(bits));
    case Scalar::e4m3: return static_cast<float>(from_bits<__nv_fp8_e4m3>(bits));
    case Scalar::e5m2: return static_cast<float>(from_bits<__nv_fp8_e5m2>(bits));
    case Scalar::signed_integer:
      return static_cast<double>(static_cast<std::int64_t>(bits << spare) >> spare);
    default: return static_cast<double>(bits);
  }
}

__host__ __device__ inline std::uint64_t nearest_bits(Scalar type, double value) {
  switch (type.kind) {
    case Scalar::f64: return bits_from(value);
    case Scalar::f32: return bits_from(static_cast<float>(value));
    case Scalar::f16: return bits_from(__double2half(value));
    case Scalar::bf16: return bits_from(__double2bfloat16(value));
    case Scalar::e4m3: return bits_from(__nv_fp8_e4m3(value));
    case Scalar::e5m2: return bits_from(__nv_fp8_e5m2(value));
    default: return bits_from(static_cast<std::int64_t>(value));
  }
}

}  // namespace culab
