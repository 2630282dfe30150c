#include "subject/program/trace/reader.hpp"

#include <driver_types.h>

#include <algorithm>

#include "trace/actions.hpp"

namespace culab {
namespace {

using event::Action;
using Track = TimelineBuilder::Track;

constexpr std::size_t most_pending = 16;
constexpr std::uint32_t most_range_lanes = 3;

/// The library leaves out the quick calls of the others.
bool is_always_sent(Action action) {
  return action != Action::other && action != Action::read_error && action != Action::query;
}

/// A value such as 0x3f3f3f3f gives what it says, although only one byte of it is used.
bool is_wider_than_a_byte(int value) {
  const auto bits = static_cast<std::uint32_t>(value);
  return (value < -128 || value > 255) && bits != (bits & 0xFF) * 0x01010101;
}

}  // namespace

void TraceReader::add(const Ring::Entry& entry) {
  std::visit([&](const auto& event) { on(entry.process, event); }, entry.event);
}

void TraceReader::spend(Track track, const TimelineBuilder::Span& span) {
  // A fault leaves records with no times.
  if (span.start < start_ || span.end <= span.start) return;
  shares_.add(span.use, span.start, span.end);
  timeline_.add(track, span);
}

/// A kernel's first launch loads its code. That waits for the GPU, so it counts as start-up only
/// if the GPU was idle.
Use TraceReader::classify(ProcessState& state, const event::Call& call) {
  if (call.made_context || call.action == Action::load) return Use::start_up;
  if (call.action == Action::copy || call.action == Action::blocking_copy) return Use::copies;
  if (call.action != Action::launch) return Use::other_calls;
  const bool first = call.kernel != 0 && state.loaded.insert(call.kernel).second;
  if (!first) return Use::launching;
  return state.busy ? Use::other_calls : Use::start_up;
}

void TraceReader::on(int process, const event::Call& call) {
  ProcessState& state = processes_[process];
  const Use use = classify(state, call);
  const double seconds = seconds_between(call.start, call.end);
  spend({Track::thread, process, call.thread}, {{call.function}, use, call.start, call.end});
  calls_.add(call.function, seconds, is_always_sent(call.action));
  if (use == Use::start_up) timers_.start_up(process, seconds);
  failures_.call(process, call,
                 call.action == Action::free && memory_.was_freed(process, call.address));

  // A thread may end the capture that another began.
  if (call.action == Action::end_capture && state.capturing.erase(call.thread) == 0)
    state.capturing.clear();
  // A destructor that runs after CUDA's own frees nothing, but is no leak.
  if (call.action == Action::free && call.error == cudaErrorCudartUnloading)
    memory_.free(process, call.address);
  if (call.error != 0) return;
  note_habits(call);
  if (is_wider_than_a_byte(call.value)) wide_memsets_.try_emplace(call.stack, call.value);
  if (state.capturing.contains(call.thread)) {
    if (call.kernel != 0) sites_.capture(process, call);
    return;
  }
  if (call.action == Action::begin_capture) state.capturing.insert(call.thread);
  apply(process, call, use);
}

void TraceReader::note_habits(const event::Call& call) {
  habits_.shares_memory |= call.action == Action::allocate_managed ||
                           call.action == Action::allocate_pinned || call.action == Action::pin;
  habits_.works_after_free |= gives_work(call.action) && memory_.freed_device_memory();
  habits_.reads_clocks |= call.action == Action::time_events;
}

/// Of a call that succeeded, and was not only captured in a graph.
void TraceReader::apply(int process, const event::Call& call, Use use) {
  const double seconds = use != Use::start_up ? seconds_between(call.start, call.end) : 0;
  timers_.call(process, call);
  if (gives_work(call.action))
    sites_.call(process, call, use == Use::launching ? seconds : 0,
                memory_.size_of_block_at(process, call.address));
  if (allocates(call.action)) memory_.allocate(process, call, seconds);
  uses_managed_memory_ |= call.action == Action::allocate_managed;
  if (call.action == Action::free) memory_.free(process, call.address, seconds);
  if (call.action == Action::reset) memory_.free_all(process);

  ProcessState& state = processes_[process];
  state.busy = !waits_for_gpu(call) && (state.busy || gives_work(call.action));
  std::vector<Pending>& pending = state.pending;
  if (waits_for_gpu(call) && !failures_.has_fault()) pending.clear();
  if (call.action != Action::launch) return;
  if (call.host_argument > 0) host_arguments_[call.stack] = call.host_argument;
  if (std::ranges::count(pending, call.stack, &Pending::stack) == 0 &&
      pending.size() < most_pending)
    pending.push_back({call.stack, call.kernel});
}

void TraceReader::on(int process, const event::GpuWork& work) {
  const Record& record = work.record;
  const auto copies = words("copy to the GPU", "copy to the host", "copy on the GPU", "memset");
  const std::string_view copy = copies.at(static_cast<std::size_t>(direction_of(record)));
  const bool kernel = work.kernel != 0;
  spend({Track::stream, process, record.stream}, {{work.kernel, kernel ? "" : copy},
                                                  kernel ? Use::kernels : Use::copies,
                                                  record.start,
                                                  record.end});
  streams_.insert({process, record.stream});
  sites_.work(process, work);
  timers_.finish_work(process, record);
}

void TraceReader::on(int process, const event::Migration& migration) {
  spend({Track::managed}, {{0, migration.to_gpu ? "pages to the GPU" : "pages to the host"},
                           Use::copies,
                           migration.start,
                           migration.end});
  memory_.migrate(process, migration);
  habits_.shares_memory = true;  // No call allocates a __managed__ variable.
}

void TraceReader::on(int process, const event::ClockRead& read) {
  habits_.reads_clocks = true;
  timers_.read_clock(process, read);
}

void TraceReader::on(int /*process*/, const event::Range& range) {
  ranges_.add(range.name, seconds_between(range.start, range.end));
  if (range.depth < most_range_lanes && range.start >= start_ && range.end > range.start)
    timeline_.add({Track::ranges, 0, range.depth},
                  {{range.name}, Use::host, range.start, range.end});
}

void TraceReader::on(int /*process*/, const event::Import& imported) {
  spend({Track::imports}, {{imported.name}, Use::imports, imported.start, imported.end});
}

void TraceReader::on(int process, const event::StartUp& start_up) {
  used_cuda_ = true;
  const double seconds = seconds_between(start_up.start, start_up.end);
  if (start_up.tracer) {
    if (start_up.problem != 0) problem_ = start_up.problem;
    shares_.omit(start_up.start, start_up.end);
    timers_.start_tracer(process, seconds);
    return;
  }
  spend({Track::thread, process, start_up.thread},
        {{0, "starting the driver"}, Use::start_up, start_up.start, start_up.end});
  timers_.start_up(process, seconds);
}

void TraceReader::on(int process, const event::Signal& signal) {
  waiting_ |= signal.inside_cuda;
  if (!device_memory_touched_)
    device_memory_touched_ = memory_.find_device_memory(process, signal.address);
}

ProgramTrace TraceReader::finish(std::uint64_t end, std::string_view output) {
  ProgramTrace trace{.shares = shares_.finish(end),
                     .memory = memory_.sites(texts_),
                     .failures = failures_.failures(texts_),
                     .timers = timers_.stretches(texts_, output),
                     .fault = failures_.fault(texts_),
                     .waiting = waiting_,
                     .timeline = timeline_.finish(start_, texts_),
                     .largest_block = static_cast<double>(memory_.largest_block()),
                     .habits = habits_,
                     .calls = calls_.finish(texts_),
                     .ranges = ranges_.finish(texts_)};
  trace.habits.streams = streams_.size();
  trace.habits.reads_clocks |= habits_.is_python;
  sites_.finish(texts_, trace);
  for (const auto& [process, state] : processes_) {
    for (const auto& [stack, kernel] : state.pending) {
      trace.unfinished.push_back(
          {texts_.stack(stack).place, name_launched(texts_, kernel), host_arguments_[stack]});
    }
  }
  if (device_memory_touched_)
    trace.device_memory_touched = texts_.stack(*device_memory_touched_).place;
  for (const auto& [id, value] : wide_memsets_) {
    if (const Stack& stack = texts_.stack(id); stack.own())
      trace.wide_memsets.push_back({stack.place, value});
  }
  trace.lacks_lines = texts_.lacks_lines();
  return trace;
}

}  // namespace culab
