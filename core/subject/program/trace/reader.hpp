// From a program's events to its trace, in memory that does not grow with its launches.
#pragma once

#include <set>

#include "subject/program/trace/failures.hpp"
#include "subject/program/trace/memory.hpp"
#include "subject/program/trace/shares.hpp"
#include "subject/program/trace/sites.hpp"
#include "subject/program/trace/tallies.hpp"
#include "subject/program/trace/timeline.hpp"
#include "subject/program/trace/timers.hpp"
#include "trace/ring.hpp"

namespace culab {

class TraceReader {
 public:
  /// `start` is when the program is started, in nanoseconds.
  TraceReader(std::uint64_t start, std::size_t most_spans)
      : start_(start), shares_(start), timeline_(most_spans) {}

  void add(const Ring::Entry& entry);

  /// Why the tracer could not start, if it said so.
  [[nodiscard]] std::string problem() const { return texts_[problem_]; }
  [[nodiscard]] bool used_cuda() const { return used_cuda_; }

  [[nodiscard]] bool uses_profiler() const { return uses_profiler_; }
  [[nodiscard]] bool dropped_records() const { return dropped_records_; }
  [[nodiscard]] bool lacks_migrations() const {
    return migrations_refused_ && uses_managed_memory_;
  }

  /// `output` is what this run printed.
  ProgramTrace finish(std::uint64_t end, std::string_view output);

 private:
  struct Pending {
    event::TextId stack, kernel;
  };

  struct ProcessState {
    std::vector<Pending> pending;  // The launches that nothing has waited for; one for each site.
    bool busy = false;             // With those, or with a copy.
    std::set<event::TextId> loaded;
    std::set<std::uint32_t> capturing;  // Threads.
  };

  void on(int /*process*/, const event::Text& text) { texts_.add(text); }
  void on(int process, const event::Call& call);
  void on(int process, const event::GpuWork& work);
  void on(int process, const event::Migration& migration);
  void on(int process, const event::ClockRead& read);
  void on(int /*process*/, const event::DateRead& /*event*/) { habits_.reads_clocks = true; }
  void on(int /*process*/, const event::UsesPython& /*event*/) { habits_.is_python = true; }
  void on(int /*process*/, const event::UsesProfiler& /*event*/) { uses_profiler_ = true; }
  void on(int process, const event::Range& range);
  void on(int process, const event::Import& imported);
  void on(int process, const event::StartUp& start_up);
  void on(int /*process*/, const event::Settled& settled) { failures_.settle(settled); }
  void on(int process, const event::Signal& signal);
  void on(int /*process*/, const event::RecordsDropped& /*event*/) { dropped_records_ = true; }
  void on(int /*process*/, const event::MigrationsRefused& /*event*/) {
    migrations_refused_ = true;
  }
  void on(int /*process*/, const auto& /*not_of_a_trace*/) {}

  Use classify(ProcessState& state, const event::Call& call);
  void apply(int process, const event::Call& call, Use use);
  void note_habits(const event::Call& call);
  void spend(TimelineBuilder::Track track, const TimelineBuilder::Span& span);

  std::uint64_t start_;
  Texts texts_;
  ShareCounter shares_;
  TimelineBuilder timeline_;
  SiteBook sites_;
  MemoryBook memory_;
  FailureBook failures_;
  TimerWatch timers_;
  TallyBook calls_, ranges_;
  std::map<event::TextId, int> wide_memsets_;  // The first such value, by stack.
  Habits habits_;
  std::set<std::pair<int, std::uint32_t>> streams_;
  std::map<int, ProcessState> processes_;
  std::map<event::TextId, int> host_arguments_;  // By stack, since not every launch is inspected.
  std::optional<event::TextId> device_memory_touched_;
  event::TextId problem_ = 0;
  bool used_cuda_ = false, waiting_ = false, dropped_records_ = false;
  bool migrations_refused_ = false, uses_managed_memory_ = false, uses_profiler_ = false;
};

}  // namespace culab
