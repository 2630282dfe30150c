#include "worker/verify/expected.hpp"

#include <bit>

#include "worker/library.hpp"
#include "worker/verify/strict_floats.hpp"

namespace culab {

Scalar scalar_of(const culab_buffer& spec) {
  const std::uint64_t size = spec.element_size / std::max<std::uint64_t>(1, spec.lanes);
  if (size > 8 || !std::has_single_bit(size)) return {Scalar::opaque, 1};
  const auto bytes = static_cast<unsigned>(size);
  const auto if_size = [&](unsigned wanted, Scalar::Kind kind) {
    return Scalar{bytes == wanted ? kind : Scalar::opaque, bytes};
  };
  switch (spec.element_kind) {
    case CULAB_SIGNED: return {Scalar::signed_integer, bytes};
    case CULAB_UNSIGNED: return {Scalar::unsigned_integer, bytes};
    case CULAB_FLOATING: return bytes == 8 ? Scalar{Scalar::f64, 8} : if_size(4, Scalar::f32);
    case CULAB_FP16: return if_size(2, Scalar::f16);
    case CULAB_BF16: return if_size(2, Scalar::bf16);
    case CULAB_FP8_E4M3: return if_size(1, Scalar::e4m3);
    case CULAB_FP8_E5M2: return if_size(1, Scalar::e5m2);
    default: return {Scalar::opaque, bytes};
  }
}

Scalars scalars_of(const Buffer& buffer, Side side) {
  const Scalar type = scalar_of(buffer.spec());
  const Region& region = buffer.region(side);
  return {region.data(), buffer.bytes() / type.bytes, type, region.on_device()};
}

Expected::Expected(const culab_expectation& given)
    : variant(given.from == CULAB_FROM_VARIANT ? printable(text_of(given.variant)) : ""),
      source(given.source),
      from_buffer(given.from == CULAB_FROM_BUFFER),
      constant(given.constant != 0),
      absolute_(given.absolute),
      relative_(given.relative),
      typical_(given.typical),
      nan_(given.nan != 0) {}

void Expected::borrow(const Scalars& values) {
  (values.on_device ? device_ : host_) = values;
}

void Expected::copy(const Scalars& values) {
  borrow(copy_of(values, values.on_device));
}

Scalars Expected::copy_of(const Scalars& values, bool on_device) {
  const Region& region =
      copies_.emplace_back(on_device ? Place::device : Place::host, values.bytes());
  copy_bytes(region.data(), values.data, values.bytes(), on_device || values.on_device);
  return {region.data(), values.count, values.type, on_device};
}

const Scalars& Expected::values(bool on_device) {
  auto& wanted = on_device ? device_ : host_;
  if (!wanted) wanted = copy_of((on_device ? host_ : device_).value(), on_device);
  return *wanted;
}

const Magnitudes& Expected::magnitudes() {
  if (magnitudes_) return *magnitudes_;
  const StrictFloats strict;
  return magnitudes_.emplace(magnitudes_of(values(device_.has_value())));
}

Allowance Expected::allowance() {
  const double mean = magnitudes().mean();
  return {absolute_ + (typical_ > 0 ? typical_ * mean : 0), relative_, nan_};
}

}  // namespace culab
