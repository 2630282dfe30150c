// The file through which all of a program's processes send events to the runner. Each maps it, so
// what was sent outlives any crash, and its size does not grow with the program's work.
#pragma once

#include <atomic>
#include <csignal>
#include <cstddef>
#include <string_view>

#include "trace/events.hpp"

namespace culab {

/// Variables that the runner sets: the file's path, and what the library should do besides.
constexpr const char* ring_variable = "CULAB_RING";
constexpr const char* clocks_variable = "CULAB_WATCH_CLOCKS";
constexpr const char* freeze_variable = "CULAB_FREEZE_CLOCKS";

/// The nanoseconds for which a check may wait for the GPU. With it, the program is not traced, and
/// the next five each turn on a check of injected/checks/.
constexpr const char* patience_variable = "CULAB_PATIENCE";
constexpr const char* audit_variable = "CULAB_AUDIT";
constexpr const char* spoil_variable = "CULAB_SPOIL";
constexpr const char* poison_variable = "CULAB_POISON";
constexpr const char* poison_shared_variable = "CULAB_POISON_SHARED";  // A symbol; empty for all.

/// The stream's number, the nanoseconds by which the other streams may get ahead of it once the
/// host waits, and about how many pieces of work the program gives in all.
constexpr const char* hold_variable = "CULAB_HOLD";

/// One of the three words, then each kernel's symbol, blocks (0 for any), seconds and the number of
/// the launch among those with such blocks, with spaces between all.
constexpr const char* explain_variable = "CULAB_EXPLAIN";
constexpr const char* nvdisasm_variable = "CULAB_NVDISASM";
constexpr std::string_view explain_hardware = "hardware", explain_patched = "patched",
                           explain_lines = "lines";

/// Has the library say where a program is, and end it. Programs seldom use this one.
constexpr int stop_signal = SIGVTALRM;

/// All zeros are an empty ring. There may be any number of writers, and one reader.
class Ring {
 public:
  struct Entry {
    int process = 0;
    event::Event event;
  };

  event::TextId new_text_id() { return ++last_text_; }

  /// Waits while it is full, unless the reader seems gone. Safe in a signal handler.
  void push(const Entry& entry);

  /// False if there is none yet. Once all writers are dead, `skip_torn` passes over what they left
  /// half written.
  bool pop(Entry& entry, bool skip_torn);

  /// Whether a writer gave up waiting, and so events were lost.
  [[nodiscard]] bool abandoned() const { return abandoned_; }

  /// The reader has had enough, and the program should go on at its own speed.
  void stop_tracing() { tracing_stopped_ = true; }
  [[nodiscard]] bool tracing_stopped() const { return tracing_stopped_; }

 private:
  static constexpr std::size_t capacity = std::size_t{1} << 16;

  struct Slot {
    std::atomic<std::uint64_t> number;  // Of the entry that it holds, from 1.
    Entry entry;
  };

  alignas(64) std::atomic<std::uint64_t> written_;
  std::atomic<event::TextId> last_text_;
  std::atomic<bool> abandoned_, tracing_stopped_;
  alignas(64) std::atomic<std::uint64_t> read_;
  Slot slots_[capacity];
};

}  // namespace culab
