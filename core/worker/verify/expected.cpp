#include "worker/verify/expected.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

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
  host_ = device_ = std::nullopt;
  magnitudes_.reset();
  copies_.clear();
  borrow(copy_of(values, values.on_device));
}

void Expected::widen_to(double relative) {
  if (relative_ == 0 || relative <= relative_) return;
  const double factor = relative / relative_;
  for (double* term : {&absolute_, &relative_, &typical_}) *term *= factor;
}

bool Expected::calibrate(const Scalars& honest, bool may_widen) {
  constexpr double room = 3, widest = 0.25;
  const StrictFloats strict;
  const Differences found = compare(honest, values(honest.on_device), allowance());
  if (!may_widen) return found.wrong == 0;
  // An answer of exactly zero leaves a relative tolerance no room for the reference's own rounding.
  if (magnitudes().mean() == 0 && std::isfinite(found.worst_error) &&
      found.largest_error < relative_) {
    absolute_ = std::max(absolute_, room * found.largest_error);
    honest_error_ = found.largest_error;
    return true;
  }
  const double needed = room * found.largest_share * relative_;
  if (found.wrong > 0 && (found.largest_share <= 1 || !std::isfinite(found.worst_error) ||
                          relative_ == 0 || needed > widest))
    return false;
  widen_to(std::min(needed, widest));
  honest_error_ = found.largest_error;
  return true;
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
