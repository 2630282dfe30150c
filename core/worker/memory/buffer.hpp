// One array of a case: its memory on each side, and its starting values.
#pragma once

#include <culab/abi.h>

#include <functional>
#include <optional>
#include <string>

#include "model/subject.hpp"
#include "worker/memory/region.hpp"

namespace culab {

class Buffer {
 public:
  /// Has only its host memory so far. Unguarded, an overrun is left for a sanitizer to see.
  Buffer(const culab_buffer& spec, Place host_place, bool guarded, bool misaligned = false);

  [[nodiscard]] const culab_buffer& spec() const { return spec_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::size_t bytes() const { return spec_.count * spec_.element_size; }
  [[nodiscard]] bool has_starting_values() const {
    return spec_.role == CULAB_INPUT || spec_.role == CULAB_IN_PLACE;
  }

  /// What the variants of that side use. Pinned and pageable buffers have one region for both.
  [[nodiscard]] const Region& region(Side side) const {
    return side == Side::device && device_ ? *device_ : host_;
  }

  void place_on_device();

  /// Keeps what `host` holds now as the starting values.
  void keep_on_host();
  void keep_on_device();

  /// The same for values that were written on the GPU, and that the host has no use for.
  void keep_device_values();
  [[nodiscard]] bool has_host_values() const { return has_host_values_; }

  /// Changes the starting values, in each region that holds them.
  void edit(const std::function<void(const Region&)>& change);

  /// Around an input, the guard zones can hold a value that spoils the output if it is read.
  void poison_guards(Side side, unsigned char poison);

  /// Before every run.
  void restore_if_in_place(Side side) const;

  void download() const;

  /// Saves the contents for `put_back`. False if there is no memory for that.
  [[nodiscard]] bool set_aside(Side side);
  void put_back(Side side) const;

  bool is_weight = false;  // A variant may prepare it once, so it does not change between runs.
  bool may_be_strided = false;  // The plugin can give it to its variants in another layout.

 private:
  culab_buffer spec_;
  bool has_host_values_ = true;
  std::string name_;
  std::optional<unsigned char> guard_;
  std::size_t offset_;
  Region host_;
  std::optional<Region> device_;
  std::optional<Region> host_start_, device_start_;
  std::optional<Region> host_spare_, device_spare_;
};

}  // namespace culab
