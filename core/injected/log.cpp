#include "injected/log.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <ctime>
#include <mutex>
#include <string>
#include <unordered_map>

#include "trace/ring.hpp"

namespace culab::injected {
namespace {

int process = 0;  // Asking the kernel would cost more than the rest of an event.

Ring* map_ring() {
  process = ::getpid();
  ::pthread_atfork(nullptr, nullptr, [] { process = ::getpid(); });
  const char* path = std::getenv(ring_variable);
  const int file = path != nullptr ? ::open(path, O_RDWR | O_CLOEXEC) : -1;
  if (file < 0) return nullptr;
  void* address = ::mmap(nullptr, sizeof(Ring), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  ::close(file);
  return address != MAP_FAILED ? static_cast<Ring*>(address) : nullptr;
}

/// Null if no runner listens.
Ring* ring() {
  static Ring* const mapped = map_ring();
  return mapped;
}

/// Before the program can change its environment, or use up its memory.
[[gnu::constructor]] void open_early() {
  ring();
}

}  // namespace

std::uint64_t now() {
  static const auto read_clock = CULAB_NEXT(clock_gettime);
  timespec time{};
  read_clock(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1'000'000'000ULL + time.tv_nsec;
}

std::uint32_t thread_id() {
  static std::atomic<std::uint32_t> threads = 0;
  thread_local const std::uint32_t id = ++threads;
  return id;
}

void send(const event::Event& event) {
  if (Ring* to = ring()) to->push({process, event});
}

bool tracing_stopped() {
  return ring() == nullptr || ring()->tracing_stopped() || ring()->abandoned();
}

event::TextId new_text_id() {
  return ring() != nullptr ? ring()->new_text_id() : 0;
}

void append_text(event::TextId id, std::string_view text) {
  while (!text.empty()) {
    event::Text piece{id};
    piece.size = text.copy(piece.bytes, sizeof piece.bytes);
    text.remove_prefix(piece.size);
    send(piece);
  }
}

event::TextId send_text(std::string_view text) {
  if (text.empty()) return 0;
  const event::TextId id = new_text_id();
  append_text(id, text);
  return id;
}

event::TextId send_name(std::string_view text) {
  static std::mutex mutex;
  static auto& known = *new std::unordered_map<std::string_view, event::TextId>;
  // A loop launches the same kernel again, and should not wait for the thread that sends records.
  thread_local const std::pair<const std::string_view, event::TextId>* latest = nullptr;
  if (latest != nullptr && latest->first == text) return latest->second;
  const std::lock_guard lock(mutex);
  auto found = known.find(text);
  if (found == known.end()) found = known.emplace(*new std::string(text), send_text(text)).first;
  latest = &*found;
  return latest->second;
}

}  // namespace culab::injected
