// What a card can do at most, and how much of it a kernel's shape leaves in use.
#pragma once

#include <optional>

#include "model/run.hpp"

namespace culab {

/// The most that one multiprocessor does in a clock, on the best card of an architecture.
struct Architecture {
  std::string_view name;
  double fp32_operations;
  double narrow_operations;  // On dense 16-bit numbers, by any unit.
  double l2_bytes;
};

/// Null for one that culab does not know.
const Architecture* architecture_of(const Card& card);

/// "FP32".
std::string_view label_of(Arithmetic arithmetic);

/// Operations a second at the card's top clock, counting a multiply-add as two. Nothing for a card
/// or a unit that culab does not know.
std::optional<double> peak_of(const Card& card, Arithmetic arithmetic);

/// Whether its rate is better told in operations than in bytes.
bool is_mostly_arithmetic(const Work& work);

/// Whether their times can be compared.
bool is_same_work(const Work& left, const Work& right);

constexpr double low_occupancy = 0.3;

struct Occupancy {
  double share = 0;        // Of a multiprocessor's places for warps that the kernel can take.
  std::string_view limit;  // "registers"
  int blocks = 0;          // That fit on one at a time.
};

/// Nothing for results that do not hold the card's limits.
std::optional<Occupancy> occupancy_of(const Kernel& kernel, const Card& card);

/// Whether it has blocks for at most half of the multiprocessors.
bool has_small_grid(const Kernel& kernel, const Card& card);

struct Ceiling {
  std::string_view what;  // "its memory"
  double rate;            // The result's own.
  double most;
  Unit unit;
};

/// The first ceiling that the result's rate is above, if any.
std::optional<Ceiling> find_broken_ceiling(const Result& result, const Card& card);

}  // namespace culab
