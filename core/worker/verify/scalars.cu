#include "worker/verify/scalars.cuh"

#include <cfloat>

#include "worker/failure.hpp"

namespace culab {

std::uint64_t bits_at(const Scalars& values, std::size_t index) {
  if (!values.on_device) return load(values, index);
  std::uint64_t bits = 0;
  const char* address = static_cast<char*>(values.data) + index % values.count * values.type.bytes;
  check(cudaMemcpy(&bits, address, values.type.bytes, cudaMemcpyDeviceToHost),
        "verifying a buffer");
  return bits;
}

double to_double(Scalar type, std::uint64_t bits) {
  return value_of(type, bits);
}

std::uint64_t to_bits(Scalar type, double value) {
  return nearest_bits(type, value);
}

Precision precision_of(Scalar type) {
  switch (type.kind) {
    case Scalar::f64: return {DBL_EPSILON, DBL_MIN, DBL_MAX};
    case Scalar::f32: return {FLT_EPSILON, FLT_MIN, FLT_MAX};
    case Scalar::f16: return {0x1p-10, 0x1p-14, 65'504};
    case Scalar::bf16: return {0x1p-7, FLT_MIN, 0x1.FEp127};
    case Scalar::e4m3: return {0x1p-3, 0x1p-6, 448};
    case Scalar::e5m2: return {0x1p-2, 0x1p-14, 57'344};
    default: return {};
  }
}

double value_at(const Scalars& values, std::size_t index) {
  return value_of(values.type, load(values, index));
}

void set_value(const Scalars& values, std::size_t index, double value) {
  store(values, index, to_bits(values.type, value));
}

}  // namespace culab
