// The values of one size: which to probe, and what those that fail have in common. Nothing here
// runs anything, so it is tested on made-up kernels.
#pragma once

#include <functional>
#include <map>

#include "model/probing.hpp"
#include "model/subject.hpp"

namespace culab {

/// A probe is unclear if it could not be made, or if what went wrong is no fault of the variant's.
enum class Answer : std::uint8_t { right, wrong, unclear };

/// The values that a plugin allows for a size. They are positive, since an empty grid is refused
/// whatever the kernel.
struct SizeAxis {
  explicit SizeAxis(const ParamInfo& param);

  [[nodiscard]] bool allows(std::int64_t value) const;

  /// The nearest that is allowed and no smaller, or else the largest.
  [[nodiscard]] std::int64_t at_least(std::int64_t value) const;

  std::string name;
  std::int64_t step, least, most;
  bool exponent = false;  // The buffers double with each step.
};

/// For about half the elements. It is a round number. It keeps a small odd factor, so that 768
/// stays a multiple of 12.
std::int64_t halved(const SizeAxis& axis, std::int64_t value);

/// In ascending order. `base` is small, and `measured` is the largest that the config asks for.
std::vector<std::int64_t> values_to_probe(const SizeAxis& axis, std::int64_t base,
                                          std::int64_t measured);

struct Shrunk {
  std::int64_t value = 0;  // The smallest that was seen to fail.
  SizeRule rule;           // No value that was asked about contradicts it.
};

/// `known` has at least one wrong value, and `anchor` is a right one. `ask` is called once at most
/// for any other.
Shrunk shrink_size(const SizeAxis& axis, std::map<std::int64_t, Answer> known, std::int64_t anchor,
                   const std::function<Answer(std::int64_t)>& ask);

}  // namespace culab
