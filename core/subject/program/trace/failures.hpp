// Collects a traced program's failed calls, and tells whether it noticed them.
#pragma once

#include <set>

#include "subject/program/trace/stacks.hpp"

namespace culab {

/// The calls that failed, and the fault of the GPU if there was one.
class FailureBook {
 public:
  /// Any call. `freed_before` is for one that frees.
  void call(int process, const event::Call& call, bool freed_before);
  void settle(const event::Settled& settled);

  [[nodiscard]] bool has_fault() const { return !fault_sightings_.empty(); }

  /// Without their explanations, which only a worker can give.
  [[nodiscard]] std::vector<FailedCall> failures(Texts& texts) const;
  [[nodiscard]] std::optional<GpuFault> fault(Texts& texts) const;

 private:
  struct Failure {
    event::Call first;
    int process = 0;
    FailedCall found;
  };

  void add_failure(int process, const event::Call& call, bool freed_before);

  std::vector<Failure> failures_;
  std::optional<std::size_t> latest_;  // Of those, unless work came after it.
  std::set<event::TextId> launched_;
  std::vector<event::Call> fault_sightings_;
};

}  // namespace culab
