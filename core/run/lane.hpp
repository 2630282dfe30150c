// Takes cases to their final results on one card.
#pragma once

#include "run/journal.hpp"
#include "run/supervisor.hpp"

namespace culab {

struct Task {
  const Step* step = nullptr;
  std::size_t case_index = 0;
  Job job;
};

/// Told of each variant as it starts.
using ShowActivity = std::function<void(const Task&, const std::string& variant)>;

class Lane {
 public:
  /// `environment` chooses the card.
  Lane(const Strings& environment, Journal& journal, const ShowActivity& show);

  /// Journals what ends. Gives what is left, if some variants need a worker that never traced.
  std::optional<Task> run(const Task& task);

 private:
  void repeat(const Task& task, std::vector<Result>& results);
  void complete(const Task& task, Result& result);

  Journal& journal_;
  Supervisor supervisor_;
  const Task* task_ = nullptr;
  Card card_;
};

}  // namespace culab
