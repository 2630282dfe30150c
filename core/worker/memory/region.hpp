// A block of host or device memory, between two guard zones if asked.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

namespace culab {

enum class Place : std::uint8_t { host, pinned, device };

/// The bytes of a guard zone that were overwritten, counted from the start of the data.
struct Overrun {
  std::ptrdiff_t first;
  std::ptrdiff_t last;
};

/// In the zones of `zone_bytes` on either side of the data.
std::optional<Overrun> find_overrun_around(const std::byte* data, std::size_t bytes,
                                           std::size_t zone_bytes, unsigned char guard,
                                           bool on_device);

void copy_bytes(void* to, const void* from, std::size_t bytes, bool with_device);
void fill_bytes(void* start, unsigned char value, std::size_t bytes, bool on_device);

class Region {
 public:
  static constexpr std::size_t guard_bytes = std::size_t{64} << 10;

  /// `guard` is the byte that fills the zones. The data start `offset` bytes past an aligned
  /// address. Without the memory, throws a Failure that skips.
  Region(Place place, std::size_t bytes, std::optional<unsigned char> guard = {},
         std::size_t offset = 0);

  [[nodiscard]] std::byte* data() const {
    return base_.get() + offset_ + (guard_ ? guard_bytes : 0);
  }
  [[nodiscard]] bool on_device() const { return place_ == Place::device; }

  void fill(unsigned char value) const { fill_bytes(data(), value, bytes_, on_device()); }
  void copy_from(const Region& source) const;

  [[nodiscard]] std::optional<Overrun> find_overrun() const;

  /// Fills the zones with another byte, unless that would hide an overrun.
  void change_guard(unsigned char guard);

 private:
  void fill_guards() const;

  Place place_;
  std::size_t bytes_, offset_;
  std::optional<unsigned char> guard_;
  std::shared_ptr<std::byte> base_;
};

}  // namespace culab
