// Adds up the host's time by name.
#pragma once

#include <map>

#include "subject/program/trace/stacks.hpp"

namespace culab {

class TallyBook {
 public:
  /// `counts` is false if only the slow ones of this name are seen.
  void add(event::TextId name, double seconds, bool counts = true);

  /// The longest, in order.
  [[nodiscard]] std::vector<TimeTotal> finish(const Texts& texts) const;

 private:
  std::map<event::TextId, TimeTotal> tallies_;  // A name has an id for each thread or process.
};

}  // namespace culab
