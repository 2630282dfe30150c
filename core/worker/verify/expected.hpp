// What a buffer should hold: the values, on whichever side they are wanted, and the tolerance.
#pragma once

#include <deque>
#include <optional>

#include "worker/memory/buffer.hpp"
#include "worker/verify/elements.hpp"

namespace culab {

Scalar scalar_of(const culab_buffer& spec);
Scalars scalars_of(const Buffer& buffer, Side side);

class Expected {
 public:
  /// Has no values yet.
  explicit Expected(const culab_expectation& given);

  /// The values must outlive it.
  void borrow(const Scalars& values);

  /// They replace any that it had.
  void copy(const Scalars& values);
  [[nodiscard]] bool has_values() const { return host_ || device_; }

  /// Copies them across if they are not there yet.
  const Scalars& values(bool on_device);

  const Magnitudes& magnitudes();
  Allowance allowance();
  [[nodiscard]] bool has_tolerance() const {
    return absolute_ > 0 || relative_ > 0 || typical_ > 0;
  }

  /// Widens the tolerance to at least this relative one, with its other terms in proportion.
  void widen_to(double relative);

  /// The same, until it has room to spare for the errors in `honest`. False, and no change, if that
  /// would leave no check worth the name.
  bool calibrate(const Scalars& honest, bool may_widen);

  /// The largest of those errors, if that has been done.
  [[nodiscard]] std::optional<double> honest_error() const { return honest_error_; }

  const std::string variant;   // That gives the values, if one does.
  const std::uint64_t source;  // The buffer in which it leaves them.
  const bool from_buffer;      // For integers, that is one which the GPU computed them in.
  const bool constant;         // One value stands for every element.

 private:
  Scalars copy_of(const Scalars& values, bool on_device);

  double absolute_, relative_, typical_;
  bool nan_;
  std::optional<double> honest_error_;
  std::optional<Scalars> host_, device_;
  std::deque<Region> copies_;
  std::optional<Magnitudes> magnitudes_;
};

}  // namespace culab
