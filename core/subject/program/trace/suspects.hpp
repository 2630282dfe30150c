// Reads the pairs of calls that the checks of the injected library report.
#pragma once

#include "subject/program/trace/stacks.hpp"
#include "trace/ring.hpp"

namespace culab {

class SuspectReader {
 public:
  void add(const Ring::Entry& entry);

  /// Why the checks could not start, or nothing.
  [[nodiscard]] const std::string& problem() const { return texts_[problem_]; }

  /// In the order in which they came.
  std::vector<Suspect> finish();

 private:
  Operation describe(const event::Step& step);

  Texts texts_;
  event::TextId problem_ = 0;
  std::vector<event::Suspect> events_;
};

}  // namespace culab
