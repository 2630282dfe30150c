#include "worker/memory/buffer.hpp"

#include "base/system.hpp"
#include "worker/failure.hpp"
#include "worker/library.hpp"

namespace culab {
namespace {

/// Differs between buffers, or a copy with no bounds check would write one guard over another
/// unseen. As a float it is tiny, so that adding to it shows too.
unsigned char guard_for(std::uint64_t id) {
  return static_cast<unsigned char>(0x91 + id % 31);
}

}  // namespace

Buffer::Buffer(const culab_buffer& spec, Place host_place, bool guarded, bool misaligned)
    : spec_(spec),
      name_(text_of(spec.name)),
      guard_(guarded ? std::optional(guard_for(spec.id)) : std::nullopt),
      offset_(misaligned ? spec.element_size : 0),
      host_(host_place, bytes(), guard_, offset_) {
  spec_.name = nullptr;  // The plugin's text lasts only for its call.
}

void Buffer::place_on_device() {
  device_.emplace(Place::device, bytes(), guard_, offset_);
}

void Buffer::poison_guards(Side side, unsigned char poison) {
  if (spec_.role == CULAB_INPUT)
    (side == Side::device && device_ ? *device_ : host_).change_guard(poison);
}

void Buffer::keep_on_host() {
  if (spec_.role == CULAB_IN_PLACE) host_start_.emplace(Place::host, bytes()).copy_from(host_);
}

void Buffer::keep_on_device() {
  if (!device_) return;
  if (has_host_values_) device_->copy_from(host_);
  if (spec_.role == CULAB_IN_PLACE)
    device_start_.emplace(Place::device, bytes()).copy_from(*device_);
}

void Buffer::keep_device_values() {
  has_host_values_ = false;
  keep_on_device();
}

void Buffer::edit(const std::function<void(const Region&)>& change) {
  if (has_host_values_) change(host_start_ ? *host_start_ : host_);
  if (device_) change(device_start_ ? *device_start_ : *device_);
}

void Buffer::restore_if_in_place(Side side) const {
  const auto& start = region(side).on_device() ? device_start_ : host_start_;
  if (start) region(side).copy_from(*start);
}

void Buffer::download() const {
  if (device_) host_.copy_from(*device_);
}

bool Buffer::set_aside(Side side) {
  const bool on_device = region(side).on_device();
  auto& spare = on_device ? device_spare_ : host_spare_;
  if (!spare && !on_device && 2 * static_cast<double>(bytes()) > os::available_memory())
    return false;
  try {
    if (!spare) spare.emplace(on_device ? Place::device : Place::host, bytes());
  } catch (const Failure& failure) {
    if (!failure.short_of_memory) throw;
    return false;
  }
  spare->copy_from(region(side));
  return true;
}

void Buffer::put_back(Side side) const {
  const auto& spare = region(side).on_device() ? device_spare_ : host_spare_;
  if (spare) region(side).copy_from(*spare);
}

}  // namespace culab
