// Watches the timers in a traced program's own code.
#pragma once

#include <map>
#include <set>

#include "subject/program/trace/stacks.hpp"

namespace culab {

/// Finds the stretches that a program times with a host clock, and what CUDA did in each.
class TimerWatch {
 public:
  void start_up(int process, double seconds) { processes_[process].start_up += seconds; }
  void start_tracer(int process, double seconds) { processes_[process].tracer += seconds; }
  void call(int process, const event::Call& call);
  void finish_work(int process, const Record& record);
  void read_clock(int process, const event::ClockRead& read);

  /// Two readings in a row may be the starts of nested timers, or the end of one and the start of
  /// the next. So only those count whose difference the run printed, or else the only two that no
  /// printed time explains, in a run that speaks of times.
  std::vector<TimedStretch> stretches(Texts& texts, std::string_view output) const;

 private:
  using Thread = std::pair<int, std::uint32_t>;
  using Readings = std::pair<event::TextId, event::TextId>;

  /// What a program may print of the times of one stretch.
  struct Times {
    double first = 0, last = 0, sum = 0;
    std::size_t count = 0;

    void add(double seconds);
    [[nodiscard]] bool shown_in(std::string_view output) const;
  };

  struct Stretch {
    TimedStretch found;
    Times times;
    Times per_launch;  // As a loop of launches prints it.
    Times until_done;  // To the next reading, if only a wait came before that.
    Times of_wait;     // That last part alone.
    event::TextId unfinished = 0;
    Thread thread;  // The last that came through it.
    std::uint64_t late_until = 0;
    Times late_despite_wait;
  };

  struct Totals {
    double start_up = 0, tracer = 0;
    std::size_t waits = 0;
  };

  struct Launched {
    std::uint32_t order = 0;
    event::TextId kernel = 0;
    std::size_t waits_before = 0;
    std::uint64_t at = 0;  // When its call began.
    bool event_follows = false;
  };

  /// The work that was asked for in one pass through a stretch.
  struct Window {
    std::uint32_t first_order = 0, last_order = 0;
    double longest = 0;
    Stretch* stretch = nullptr;  // Once it is closed.
  };

  /// What a clock showed at one place.
  struct Place {
    std::int64_t first = 0, last = 0;
  };

  struct ThreadState {
    std::size_t reads = 0;
    event::ClockRead last;
    Totals at_last;
    bool works = false;
    std::size_t pieces_of_work = 0, launches = 0;
    Window window;
    std::map<event::TextId, Place> places;
    std::optional<Launched> launched;  // The latest kernel or copy since that reading.
    Stretch* cut_short = nullptr;  // The one that it ended, if work may be left and none follows.
    double cut_short_seconds = 0;
  };

  struct Awaited {
    Stretch* stretch;
    std::uint64_t launched_at, read_at;
    bool waited;
  };

  void close_stretch(Thread id, const event::ClockRead& read);
  void note_length(int process, const Record& record);
  [[nodiscard]] bool is_only_pair_left(Readings readings, const Stretch& stretch,
                                       std::set<event::TextId> explained,
                                       std::string_view output) const;

  std::map<int, Totals> processes_;
  std::map<Thread, ThreadState> threads_;
  std::map<Readings, Stretch> stretches_;
  std::map<std::pair<int, std::uint32_t>, Awaited> awaited_;  // By the order of the launch.
  std::map<std::pair<int, std::uint32_t>, Window> windows_;   // Closed, by their last order.
};

}  // namespace culab
