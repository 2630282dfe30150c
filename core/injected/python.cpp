#include "injected/python.hpp"

#include <array>
#include <atomic>
#include <utility>

#include "injected/frozen.hpp"
#include "injected/log.hpp"

namespace culab::injected {
namespace {

std::atomic<event::TextId> latest_line = 0;
thread_local event::TextId own_line = 0, reading = 0;
thread_local std::uint64_t import_start = 0;

/// Lines that share a place are only followed for longer than they need to be.
std::atomic<bool>& kept(event::TextId line) {
  static std::array<std::atomic<bool>, 1 << 16> lines{};
  return lines[line % lines.size()];
}

}  // namespace

event::TextId python_line() {
  const event::TextId latest = latest_line.load(std::memory_order_relaxed);
  return latest == 0 || own_line == 0 ? latest : own_line;
}

void keep_python_line(event::TextId line) {
  kept(line).store(true, std::memory_order_relaxed);
}

event::TextId take_python_reading() {
  return std::exchange(reading, 0);
}

// The hook calls these. None takes a lock, which a forked worker might find taken for ever.
extern "C" {

event::TextId culab_send_text(const char* text) {
  return send_text(text);
}

void culab_at_line(event::TextId line) {
  own_line = line;
  if (line != 0) latest_line.store(line, std::memory_order_relaxed);
}

int culab_line_is_kept(event::TextId line) {
  return static_cast<int>(kept(line).load(std::memory_order_relaxed));
}

void culab_will_read_clock(event::TextId stack) {
  reading = stack;
}

void culab_will_sleep(int milliseconds) {
  advance_frozen(milliseconds * (billion / 1000));
}

void culab_begin_import() {
  import_start = now();
}

void culab_end_import(const char* module) {
  if (!tracing_stopped()) send(event::Import{import_start, now(), send_text(module)});
}

void culab_uses_profiler() {
  send(event::UsesProfiler{});
}

}  // extern "C"

}  // namespace culab::injected
