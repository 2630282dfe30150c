// One buffer that a variant must get right, beside what it should hold.
#pragma once

#include <optional>

#include "worker/failure.hpp"
#include "worker/verify/expected.hpp"
#include "worker/verify/poison.hpp"

namespace culab {

/// How much a match proves.
enum class Strength : std::uint8_t {
  strong,
  trivial,  // The expected values are just what doing nothing gives: zeros, or the starting values.
  loose,    // They are not, but the tolerance lets that pass too.
};

class Output {
 public:
  Output(const Buffer& buffer, Expected& expected, Side side);

  /// Poisons it, unless it is changed in place.
  void prepare(Poison poison);

  /// Whether a few elements, the last among them, are right. It takes microseconds.
  [[nodiscard]] bool looks_right() const;

  [[nodiscard]] Differences compare() const;

  /// Keeps the largest errors for `check`.
  void record(const Differences& found);
  [[nodiscard]] const Check& check() const { return check_; }
  [[nodiscard]] Accuracy accuracy() const;
  [[nodiscard]] std::uint64_t checksum() const { return checksum_of(actual_); }

  /// Whether it is an array that should hold one value throughout, whatever the inputs are.
  [[nodiscard]] bool is_fill() const { return expected_.constant && buffer_.spec().count > 1; }

  /// Names the first wrong element.
  [[nodiscard]] Failure describe(const Differences& found) const;

  /// A NaN among the expected values, unless the plugin asked for that.
  [[nodiscard]] std::optional<Failure> find_expected_nan() const;

  /// Call it between `prepare` and the run.
  [[nodiscard]] Strength strength() const;
  [[nodiscard]] Incident describe_weakness(Strength strength) const;

 private:
  void note_allowance();
  [[nodiscard]] bool in_place() const { return buffer_.spec().role == CULAB_IN_PLACE; }
  [[nodiscard]] const Scalars& wanted() const { return expected_.values(actual_.on_device); }

  const Buffer& buffer_;
  Expected& expected_;
  Scalars actual_;
  Poison poison_ = Poison::nan;
  Check check_;
  std::optional<Miss> miss_;
};

}  // namespace culab
