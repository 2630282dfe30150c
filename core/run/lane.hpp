// Takes cases to their final rows on one card.
#pragma once

#include "execute/executor.hpp"
#include "execute/station.hpp"
#include "execute/task.hpp"
#include "store/journal.hpp"

namespace culab {

/// Told of each variant as it starts, and of what is done with it besides measuring.
using ShowActivity =
    std::function<void(const Task&, const std::string& variant, const std::string& activity)>;

class Lane {
 public:
  /// `environment` chooses the card.
  Lane(const Strings& environment, Journal& journal, ShowActivity show);

  /// Journals what ends. Gives what is left, if some variants need a process that never traced.
  std::optional<Task> run(const Task& task);

 private:
  std::unique_ptr<Executor> executor_for(const Task& task);
  Outcome examine(const Task& task);
  std::optional<Task> tune(const Task& task, const Tune& asked);
  Evidence examine_with(Task task, const Params& values);
  void store(const Task& task, std::vector<Evidence> rows);

  Journal& journal_;
  ShowActivity show_;
  Station station_;
  Card card_;
  const Task* shown_ = nullptr;  // The one whose variants are shown as they start, if any.
};

}  // namespace culab
