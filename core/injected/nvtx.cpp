// Sends the program's NVTX ranges. NVTX lets a tool fill in its functions, which needs neither
// CUPTI nor CUDA, so ranges are seen from the program's first line. Not every toolkit has NVTX's
// headers, so the little that is needed of its fixed binary interface is declared here.

#include <algorithm>
#include <cstring>
#include <string>
#include <unordered_map>
#include <vector>

#include "injected/log.hpp"

namespace culab::injected {
namespace {

constexpr std::size_t most_names = 2000;  // Some programs number their ranges.
constexpr std::size_t most_depth = 1000;  // Some never end them.

struct Attributes {
  std::uint16_t version, size;
  std::uint32_t category, colour_type, colour, payload_type, reserved;
  std::uint64_t payload;
  enum : std::int32_t { none, ascii, wide, registered } message_type;
  const char* message;  // A registered one is what `register_text` gave.
};

struct OpenRange {
  const void* domain = nullptr;
  event::Range range;
};

event::TextId id_of(const char* name) {
  thread_local auto& known = *new std::unordered_map<std::string, event::TextId>;
  std::string text = name != nullptr && *name != '\0' ? name : "(no name)";
  if (known.size() >= most_names && !known.contains(text)) text = "(other names)";
  const auto [found, is_new] = known.try_emplace(text);
  if (is_new) found->second = send_text(text);
  return found->second;
}

const char* name_in(const Attributes* attributes) {
  const bool named = attributes != nullptr && (attributes->message_type == Attributes::ascii ||
                                               attributes->message_type == Attributes::registered);
  return named ? attributes->message : nullptr;
}

void finish(event::Range range) {
  range.end = now();
  if (!tracing_stopped()) send(range);
}

std::vector<OpenRange>& pushed() {
  thread_local auto& ranges = *new std::vector<OpenRange>;
  return ranges;
}

int push(const void* domain, const char* name) {
  if (pushed().size() == most_depth) pushed().erase(pushed().begin());
  const auto depth = static_cast<std::uint32_t>(pushed().size());
  pushed().push_back({domain, {.name = id_of(name), .depth = depth}});
  pushed().back().range.start = now();
  return static_cast<int>(depth);
}

int pop(const void* domain) {
  const auto last =
      std::ranges::find(pushed().rbegin(), pushed().rend(), domain, &OpenRange::domain);
  if (last == pushed().rend()) return -1;
  const event::Range range = last->range;
  pushed().erase(std::next(last).base());
  finish(range);
  return static_cast<int>(range.depth);
}

/// Any thread may end such a range, and a program may end it twice. So its handle holds all of it:
/// the name, and the low bits of its start in microseconds, which are enough for 12 days.
constexpr int time_bits = 40;
constexpr std::uint64_t time_mask = (std::uint64_t{1} << time_bits) - 1;

std::uint64_t start(const char* name) {
  return std::uint64_t{id_of(name)} << time_bits | (now() / 1000 & time_mask);
}

void end(std::uint64_t handle) {
  const std::uint64_t time = now(), length = ((time / 1000 - handle) & time_mask) * 1000;
  if (handle != 0 && length <= time)
    finish({.start = time - length, .name = static_cast<event::TextId>(handle >> time_bits)});
}

/// The program may free its own text.
const char* register_text(const char* text) {
  return text != nullptr ? ::strdup(text) : nullptr;
}

using Slot = void (*)();

struct Callbacks {
  std::size_t size;
  int (*get_table)(int module, Slot*** slots, unsigned* last);
};

/// Those that are left empty do nothing.
template <class Function>
void fill_in(const Callbacks& callbacks, int module, unsigned id, Function* function) {
  Slot** slots = nullptr;
  unsigned last = 0;
  if (callbacks.get_table(module, &slots, &last) != 0 && id <= last && slots[id] != nullptr)
    *slots[id] = reinterpret_cast<Slot>(function);
}

}  // namespace

/// Each library that uses NVTX calls this once.
extern "C" int InitializeInjectionNvtx2(const void* (*get_export)(std::uint32_t id)) {
  constexpr int callbacks_id = 1, plain = 1, with_domain = 5;
  const auto* callbacks = static_cast<const Callbacks*>(get_export(callbacks_id));
  if (callbacks == nullptr) return 0;
  using Domain = const void*;
  using Event = const Attributes*;
  const auto set = [&](int module, unsigned id, auto function) {
    fill_in(*callbacks, module, id, +function);
  };
  // The numbers are those of NvtxCallbackIdCore and NvtxCallbackIdCore2.
  set(plain, 4, [](Event event) { return start(name_in(event)); });
  set(plain, 5, start);
  set(plain, 7, end);
  set(plain, 8, [](Event event) { return push(nullptr, name_in(event)); });
  set(plain, 9, [](const char* name) { return push(nullptr, name); });
  set(plain, 10, [](const wchar_t* /*name*/) { return push(nullptr, nullptr); });
  set(plain, 11, [] { return pop(nullptr); });
  set(with_domain, 2, [](Domain /*domain*/, Event event) { return start(name_in(event)); });
  set(with_domain, 3, [](Domain /*domain*/, std::uint64_t handle) { end(handle); });
  set(with_domain, 4, [](Domain domain, Event event) { return push(domain, name_in(event)); });
  set(with_domain, 5, pop);
  set(with_domain, 10, [](Domain /*domain*/, const char* text) { return register_text(text); });
  set(with_domain, 12, register_text);
  return 1;
}

}  // namespace culab::injected
