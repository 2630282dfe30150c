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
  void run_programs(const Task& task);
  void repeat(const Task& task, std::vector<Result>& results);
  void complete(const Task& task, Result& result);
  void label(const Task& task, Result& result) const;

  Journal& journal_;
  ShowActivity show_;
  Supervisor supervisor_;
  const Task* task_ = nullptr;
  Card card_;
  std::optional<Probe> gpu_;  // For programs, which have no worker to say what they run on.
};

}  // namespace culab
