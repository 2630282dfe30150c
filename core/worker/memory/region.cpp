#include "worker/memory/region.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/system.hpp"
#include "worker/failure.hpp"
#include "worker/gpu.hpp"

namespace culab {
namespace {

constexpr std::size_t least_checked_bytes = std::size_t{16} << 20;

std::string size_text(std::size_t bytes) {
  return format_quantity(static_cast<double>(bytes), Unit::bytes);
}

/// cudaMalloc does not always refuse: under Windows it may give host memory, which is many times
/// slower, and an integrated GPU takes what the host needs to live.
bool fits_on_gpu(std::size_t bytes) {
  if (bytes < least_checked_bytes) return true;
  int integrated = 0;
  cudaDeviceGetAttribute(&integrated, cudaDevAttrIntegrated, 0);
  return static_cast<double>(bytes) <=
         (integrated != 0 ? 0.9 * os::available_memory() : free_gpu_memory());
}

std::shared_ptr<std::byte> allocate(Place place, std::size_t bytes) {
  void* address = nullptr;
  if (place == Place::host) {
    address = os::map_memory(bytes);
    if (address == nullptr) {
      throw lack_of_memory(
          fmt::format("Not enough host memory for a buffer of {}.", size_text(bytes)));
    }
    return {static_cast<std::byte*>(address), [=](void* own) { os::unmap_memory(own, bytes); }};
  }
  const bool pinned = place == Place::pinned;
  cudaError_t error = cudaErrorMemoryAllocation;
  if (pinned) {
    error = cudaMallocHost(&address, bytes);
  } else if (fits_on_gpu(bytes)) {
    error = cudaMalloc(&address, bytes);
  }
  if (error == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    throw lack_of_memory(fmt::format("Not enough {} memory for a buffer of {}.",
                                     pinned ? "pinned" : "GPU", size_text(bytes)));
  }
  check(error, "allocating a buffer");
  return {static_cast<std::byte*>(address), pinned ? cudaFreeHost : cudaFree};
}

}  // namespace

void copy_bytes(void* to, const void* from, std::size_t bytes, bool with_device) {
  if (with_device) {
    check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), "copying a buffer");
  } else {
    std::memcpy(to, from, bytes);
  }
}

void fill_bytes(void* start, unsigned char value, std::size_t bytes, bool on_device) {
  if (on_device) {
    check(cudaMemset(start, value, bytes), "filling a buffer");
  } else {
    std::memset(start, value, bytes);
  }
}

Region::Region(Place place, std::size_t bytes, std::optional<unsigned char> guard,
               std::size_t offset)
    : place_(place),
      bytes_(bytes),
      offset_(offset),
      guard_(guard),
      base_(allocate(place,
                     std::max<std::size_t>(1, offset + bytes + (guard ? 2 * guard_bytes : 0)))) {
  fill_guards();
}

void Region::change_guard(unsigned char guard) {
  if (!guard_ || guard_ == guard || find_overrun()) return;
  guard_ = guard;
  fill_guards();
}

void Region::fill_guards() const {
  if (!guard_) return;
  fill_bytes(data() - guard_bytes, *guard_, guard_bytes, on_device());
  fill_bytes(data() + bytes_, *guard_, guard_bytes, on_device());
}

void Region::copy_from(const Region& source) const {
  copy_bytes(data(), source.data(), source.bytes_, on_device() || source.on_device());
}

std::optional<Overrun> Region::find_overrun() const {
  if (!guard_) return std::nullopt;
  return find_overrun_around(data(), bytes_, guard_bytes, *guard_, on_device());
}

std::optional<Overrun> find_overrun_around(const std::byte* data, std::size_t bytes,
                                           std::size_t zone_bytes, unsigned char guard,
                                           bool on_device) {
  const std::vector<unsigned char> intact(zone_bytes, guard);
  std::vector<unsigned char> zone(zone_bytes);
  for (const std::byte* start : {data + bytes, data - zone_bytes}) {
    copy_bytes(zone.data(), start, zone_bytes, on_device);
    if (zone == intact) continue;
    const auto first = std::mismatch(zone.begin(), zone.end(), intact.begin()).first;
    const auto end = std::mismatch(zone.rbegin(), zone.rend(), intact.begin()).first.base();
    return Overrun{start - data + (first - zone.begin()), start - data + (end - zone.begin()) - 1};
  }
  return std::nullopt;
}

}  // namespace culab
