// Takes cases to their final results on one card.
#pragma once

#include "build/kernel_builder.hpp"
#include "execute/supervisor.hpp"
#include "execute/task.hpp"
#include "store/journal.hpp"
#include "subject/program/examine.hpp"

namespace culab {

/// Told of each variant as it starts.
using ShowActivity = std::function<void(const Task&, const std::string& variant)>;

class Lane {
 public:
  /// `environment` chooses the card.
  Lane(const Strings& environment, Journal& journal, KernelBuilder& builder,
       const ShowActivity& show);

  /// Journals what ends. Gives what is left, if some variants need a worker that never traced.
  std::optional<Task> run(const Task& task);

 private:
  int architecture_for(const Plugin& plugin);
  Outcome measure(Task task);
  std::optional<Task> tune(const Task& task, const Tune& asked);
  Result measure_with(Task task, const Params& values);
  void run_programs(const Task& task);
  void keep_output(const Task& task, WholeOutput output, Result& row) const;
  void complete(const Task& task, Result& result);
  void journal_row(const Task& task, Result row);
  void label(const Task& task, Result& result) const;

  Journal& journal_;
  KernelBuilder& builder_;
  ShowActivity show_;
  Supervisor supervisor_;
  std::optional<Task> task_;  // The one whose variants are shown as they start, if any.
  std::optional<int> architecture_;
  Card card_;
  std::optional<Probe> gpu_;  // For programs, which have no worker to say what they run on.
};

}  // namespace culab
