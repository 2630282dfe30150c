// The buffers of one case, what they should hold, and whether a variant has damaged them.
#pragma once

#include <deque>
#include <map>

#include "worker/failure.hpp"
#include "worker/verify/expected.hpp"

namespace culab {

class Workspace {
 public:
  /// Throws a Failure if the expected values cannot be compared with the buffer.
  Expected& expect(const culab_expectation& given);

  /// From now on, a change to the inputs that this side uses is damage.
  void seal_inputs(Side side);

  /// After the inputs have been given other values. False if they surely hold the same as before.
  bool seal_again();

  void restore_in_place(Side side) const;

  /// A write to a guard zone or an input, in the memory that one side uses, or in any.
  [[nodiscard]] std::optional<Failure> find_damage(Side side) const;
  [[nodiscard]] std::optional<Failure> find_damage() const;

  [[nodiscard]] bool has_inputs() const;

  std::deque<Buffer> buffers;  // By id.
  std::map<std::uint64_t, Expected> expected;

 private:
  [[nodiscard]] std::optional<Failure> find_overrun(Side side) const;
  [[nodiscard]] std::optional<Failure> find_changed_input(Side side,
                                                          bool only_on_device = false) const;

  std::map<const Region*, std::uint64_t> seals_;
};

}  // namespace culab
