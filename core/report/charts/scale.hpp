// An axis: where values fall on it, and its ticks.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/units.hpp"
#include "model/chart_spec.hpp"

namespace culab {

class Scale {
 public:
  struct Tick {
    double value;
    std::string label;
  };

  enum Kind : std::uint8_t {
    amount,    // From zero, or logarithmic if the values span widely.
    position,  // Only as wide as the values, and logarithmic sooner.
    narrow,    // Only as wide as the values, and always linear.
  };

  /// Values that cannot be drawn are passed over. There need not be any. A scale that must hold
  /// zero is linear, whatever is asked.
  Scale(std::vector<double> values, Unit unit, Kind kind, Scaling scaling = Scaling::automatic);

  /// From 0 to 1.
  [[nodiscard]] double place(double value) const;

  [[nodiscard]] bool logarithmic() const { return logarithmic_; }
  [[nodiscard]] const std::vector<Tick>& ticks() const { return ticks_; }

 private:
  void make_logarithmic(Unit unit, Kind kind, bool binary);
  void make_linear(Unit unit, Kind kind);

  double low_ = 0, high_ = 1;
  bool logarithmic_ = false;
  std::vector<Tick> ticks_;
};

/// Finite, and not so extreme that arithmetic on it overflows.
bool drawable(double value);

}  // namespace culab
