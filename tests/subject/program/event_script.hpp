// Scripted events for the reader of a trace.
#pragma once

#include <algorithm>

#include "subject/program/trace/reader.hpp"
#include "support/test.hpp"

namespace culab::test {

/// Times are in microseconds from the start.
struct EventScript {
  static constexpr std::uint64_t begin = 1'000'000;

  TraceReader reader{begin, 200};
  std::uint32_t order = 0;
  event::TextId last_text = 100;  // Tests name stacks without texts by smaller numbers.
  const event::TextId kernel = text("_Z4fillv");

  static std::uint64_t at(std::uint64_t time) { return begin + time * 1000; }

  void send(const event::Event& event) { reader.add({1, event}); }

  event::TextId text(std::string_view whole) {
    event::Text piece{++last_text};
    for (; !whole.empty(); whole.remove_prefix(piece.size)) {
      piece.size = whole.copy(piece.bytes, sizeof piece.bytes);
      send(piece);
    }
    return piece.id;
  }

  /// Gives its order.
  std::uint32_t call(event::Call made) {
    made.order = ++order;
    send(made);
    return order;
  }
  void call(event::Action action, std::uint64_t start, std::uint64_t end) {
    call({.start = at(start),
          .end = at(end),
          .action = action,
          .kernel = action == event::Action::launch ? kernel : 0});
  }
  void run_kernel(std::uint32_t of_order, std::uint64_t start, std::uint64_t end) {
    send(event::GpuWork{{.start = at(start), .end = at(end), .order = of_order}, kernel});
  }
  void read_clock(event::TextId stack, std::uint64_t time) {
    send(event::ClockRead{
        .time = at(time), .reading = static_cast<std::int64_t>(at(time)), .stack = stack});
  }

  ProgramTrace finish(std::string_view output = "") { return reader.finish(at(1'000'000), output); }
};

inline bool near(double seconds, double microseconds) {
  return std::abs(seconds * 1e6 - microseconds) < 1e-6 * (1 + microseconds);
}

}  // namespace culab::test
