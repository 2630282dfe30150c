#include "subject/program/trace/timers.hpp"

#include <algorithm>
#include <utility>

#include "subject/program/trace/printed_times.hpp"
#include "subject/program/trace/shares.hpp"
#include "trace/actions.hpp"

namespace culab {
namespace {

using event::Action;

constexpr std::size_t most_awaited = 1 << 16, most_stretches = 1000, most_places = 16;
constexpr double least_outlasting = 2;

}  // namespace

void TimerWatch::Times::add(double seconds) {
  if (count++ == 0) first = seconds;
  last = seconds;
  sum += seconds;
}

bool TimerWatch::Times::shown_in(std::string_view output) const {
  return count > 0 &&
         (shows_time(output, first) || shows_time(output, last) || shows_time(output, sum) ||
          shows_time(output, sum / static_cast<double>(count)));
}

void TimerWatch::call(int process, const event::Call& call) {
  Totals& totals = processes_[process];
  ThreadState& thread = threads_[{process, call.thread}];
  if (waits_for_gpu(call)) ++totals.waits;
  thread.works |= gives_work(call.action) || allocates(call.action);
  if (gives_work(call.action)) {
    if (thread.pieces_of_work++ == 0) thread.window.first_order = call.order;
    thread.window.last_order = call.order;
  }
  if (call.action == Action::launch) ++thread.launches;
  if (gives_work(call.action) && !waits_for_gpu(call)) {
    const bool follows_kernel = thread.launched && thread.launched->waits_before == totals.waits;
    const event::TextId kernel =
        call.kernel == 0 && follows_kernel ? thread.launched->kernel : call.kernel;
    thread.launched = {call.order, kernel, totals.waits, call.start};
    thread.cut_short = nullptr;
  }
  if (call.action != Action::record_event) return;
  if (thread.launched) thread.launched->event_follows = true;
  if (thread.cut_short != nullptr && totals.waits == thread.at_last.waits)
    thread.cut_short->found.truly_timed = true;
}

/// A record may come before or after the reading that ends its stretch.
void TimerWatch::note_length(int process, const Record& record) {
  const auto note = [&](Window& window) {
    if (record.order < window.first_order || record.order > window.last_order) return;
    const double more = std::max(0.0, seconds_between(record.start, record.end) - window.longest);
    window.longest += more;
    if (window.stretch != nullptr) window.stretch->found.longest_work += more;
  };
  const auto closed = windows_.lower_bound({process, record.order});
  if (closed != windows_.end() && closed->first.first == process) note(closed->second);
  for (auto thread = threads_.lower_bound({process, 0});
       thread != threads_.end() && thread->first.first == process; ++thread)
    note(thread->second.window);
}

void TimerWatch::finish_work(int process, const Record& record) {
  note_length(process, record);
  const auto awaited = awaited_.find({process, record.order});
  if (awaited == awaited_.end()) return;
  const auto [stretch, launched_at, read_at, waited] = awaited->second;
  if (!waited) {
    // In a loop that never waits, each launch is late by all those before it too.
    stretch->found.late_seconds +=
        seconds_between(std::max(read_at, stretch->late_until), record.end);
    stretch->late_until = std::max(stretch->late_until, record.end);
    return;
  }
  // It waited for something else if the work is longer than the time from its launch to the
  // reading. Lengths are compared, since the GPU's clock is not exactly in step with the host's.
  if (seconds_between(record.start, record.end) >
      least_outlasting * seconds_between(launched_at, read_at)) {
    stretch->late_despite_wait.add(seconds_between(read_at, record.end));
    awaited_.erase(awaited);
  }
}

void TimerWatch::read_clock(int process, const event::ClockRead& read) {
  ThreadState& thread = threads_[{process, read.thread}];
  const double seconds = static_cast<double>(read.reading - thread.last.reading) * 1e-9;
  Stretch* cut_short = std::exchange(thread.cut_short, nullptr);
  if (cut_short != nullptr && processes_[process].waits > thread.at_last.waits) {
    cut_short->until_done.add(thread.cut_short_seconds + seconds);
    cut_short->of_wait.add(seconds);
  }
  if (thread.reads > 0 && read.stack != thread.last.stack && stretches_.size() < most_stretches)
    close_stretch({process, read.thread}, read);

  ++thread.reads;
  thread.last = read;
  thread.at_last = processes_[process];
  thread.works = false;
  thread.pieces_of_work = thread.launches = 0;
  thread.window = {};
  if (thread.places.size() <= most_places)
    thread.places.try_emplace(read.stack, Place{read.reading}).first->second.last = read.reading;
  thread.launched.reset();
}

void TimerWatch::close_stretch(Thread id, const event::ClockRead& read) {
  ThreadState& thread = threads_[id];
  const Totals &now = processes_[id.first], &before = thread.at_last;
  const double told = static_cast<double>(read.reading - thread.last.reading) * 1e-9;
  Stretch& stretch = stretches_[{thread.last.stack, read.stack}];
  stretch.times.add(told);
  if (thread.launches > 1) stretch.per_launch.add(told / static_cast<double>(thread.launches));
  stretch.thread = id;
  const double overhead =
      now.tracer - before.tracer + seconds_between(thread.last.overhead, read.overhead);
  const double seconds = std::max(0.0, seconds_between(thread.last.time, read.time) - overhead);
  stretch.found.seconds += seconds;
  stretch.found.start_up_seconds += std::min(seconds, now.start_up - before.start_up);
  stretch.found.works |= thread.works;
  if (thread.pieces_of_work > 0) {
    stretch.found.longest_work += thread.window.longest;
    thread.window.stretch = &stretch;
    windows_[{id.first, thread.window.last_order}] = thread.window;
    if (windows_.size() > most_awaited) windows_.erase(windows_.begin());
  }
  if (!thread.launched) return;
  const bool waited = thread.launched->waits_before != now.waits;
  if (waited && thread.pieces_of_work > 1) return;  // It may mean to time only some of them.

  stretch.unfinished = thread.launched->kernel;
  stretch.found.truly_timed |= thread.launched->event_follows;
  thread.cut_short = &stretch;
  thread.cut_short_seconds = told;
  awaited_[{id.first, thread.launched->order}] = {&stretch, thread.launched->at, read.time, waited};
  if (awaited_.size() > most_awaited) awaited_.erase(awaited_.begin());
}

/// This finds a timer that prints "0 ms", or only a rate.
bool TimerWatch::is_only_pair_left(Readings readings, const Stretch& stretch,
                                   std::set<event::TextId> explained,
                                   std::string_view output) const {
  const auto is_explained = [&](event::TextId stack) { return explained.contains(stack); };
  if (is_explained(readings.first) || is_explained(readings.second)) return false;
  const ThreadState& thread = threads_.at(stretch.thread);
  if (thread.places.size() > most_places || thread.reads % 2 != 0) return false;

  // An outer timer's readings are not neighbours.
  const auto shows = [&](std::int64_t nanoseconds) {
    return nanoseconds > 0 && shows_time(output, static_cast<double>(nanoseconds) * 1e-9);
  };
  for (const auto& [from, start] : thread.places) {
    for (const auto& [to, end] : thread.places) {
      if (from != to && shows(end.last - start.first)) explained.insert({from, to});
    }
  }
  // Where both are read again and again, it is the way from the first that is timed.
  if (thread.places.at(readings.first).first > thread.places.at(readings.second).first)
    return false;
  return std::ranges::all_of(thread.places, [&](const auto& place) {
    return is_explained(place.first) !=
           (place.first == readings.first || place.first == readings.second);
  });
}

std::vector<TimedStretch> TimerWatch::stretches(Texts& texts, std::string_view output) const {
  std::set<Readings> printed;
  std::set<event::TextId> in_printed;
  for (const auto& [readings, stretch] : stretches_) {
    if (!stretch.times.shown_in(output) && !stretch.per_launch.shown_in(output)) continue;
    printed.insert(readings);
    in_printed.insert({readings.first, readings.second});
  }
  const bool tells_times = speaks_of_time(output);  // A log only stamps its lines.

  std::vector<TimedStretch> all;
  for (const auto& [readings, stretch] : stretches_) {
    const bool is_printed = printed.contains(readings);
    if (!stretch.found.works) continue;
    if (!is_printed && !(tells_times && is_only_pair_left(readings, stretch, in_printed, output)))
      continue;
    const auto &from = texts.stack(readings.first).frames,
               &to = texts.stack(readings.second).frames;
    const bool has_lines = !from.empty() && !to.empty();
    if (!has_lines && !is_printed) continue;  // A static library reads clocks for its own ends.

    TimedStretch& found = all.emplace_back(stretch.found);
    found.count = stretch.times.count;
    // Only if it was so every time: the first round of a pipeline has nothing to wait for.
    if (stretch.late_despite_wait.count == found.count)
      found.late_seconds = stretch.late_despite_wait.sum;
    found.truly_timed |= stretch.until_done.shown_in(output) || stretch.of_wait.shown_in(output);
    if (stretch.unfinished != 0 && found.late_seconds > 0)
      found.unfinished = name_launched(texts, stretch.unfinished);
    if (!has_lines) continue;
    const auto [start, end] = find_parting(from, to);
    found.start_line = start.path == end.path ? start.line : 0;
    found.place = quote(end);
  }
  return all;
}

}  // namespace culab
