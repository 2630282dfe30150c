#include "injected/stack.hpp"

#include <link.h>

#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <climits>
#include <cstdio>
#include <span>
#include <unordered_map>
#include <vector>

#include "injected/log.hpp"
#include "injected/python.hpp"

namespace culab::injected {
namespace {

constexpr std::size_t most_frames = 64;  // PyTorch's dispatcher takes dozens.
constexpr int most_stacks = 20'000;      // A recursive program has no end of them.

struct UnwoundFrame {
  std::uintptr_t code;         // Where it goes on, after the call that it is in.
  const std::uintptr_t* slot;  // Where the stack keeps that, on x86.
};

struct Frames {
  std::array<UnwoundFrame, most_frames> items;
  std::size_t size = 0;
};

Frames unwind() {
  Frames frames;
  const auto add = [](_Unwind_Context* context, void* argument) {
    Frames& found = *static_cast<Frames*>(argument);
    int interrupted = 0;  // Then it is at an instruction, and not after one.
    const std::uintptr_t code = _Unwind_GetIPInfo(context, &interrupted);
    if (code == 0 || found.size == most_frames) return _URC_END_OF_STACK;
    const auto* caller_top = reinterpret_cast<const std::uintptr_t*>(_Unwind_GetCFA(context));
    found.items[found.size++] = {code + interrupted, caller_top - 1};
    return _URC_NO_REASON;
  };
  _Unwind_Backtrace(add, &frames);
  return frames;
}

/// The executable or library that holds some code.
struct Module {
  std::uintptr_t code = 0;
  const char* path = nullptr;  // Empty for the executable.
  std::uintptr_t base = 0;
};

Module find_module(std::uintptr_t code) {
  Module module{code};
  const auto look = [](dl_phdr_info* info, std::size_t /*size*/, void* argument) {
    Module& wanted = *static_cast<Module*>(argument);
    for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
      const std::uintptr_t offset = wanted.code - info->dlpi_addr - segment.p_vaddr;
      if (segment.p_type != PT_LOAD || offset >= segment.p_memsz) continue;
      wanted = {wanted.code, info->dlpi_name, info->dlpi_addr};
      return 1;
    }
    return 0;
  };
  ::dl_iterate_phdr(look, &module);
  return module;
}

std::array<char, PATH_MAX> executable{}, first_folder{};

/// Only once, since the fence around a check run makes this slow enough to disturb a timer.
[[gnu::constructor]] void find_paths() {
  if (::getcwd(first_folder.data(), first_folder.size()) == nullptr) first_folder[0] = 0;
  if (::readlink("/proc/self/exe", executable.data(), executable.size() - 1) < 0) executable[0] = 0;
}

event::TextId send_frames(const Frames& frames, event::TextId python) {
  const event::TextId id = new_text_id();
  for (const UnwoundFrame& frame : std::span(frames.items).first(frames.size)) {
    const Module module = find_module(frame.code - 1);
    if (module.path == nullptr) continue;
    const bool library = *module.path != '\0';
    const bool relative = library && *module.path != '/';  // The runner is in another folder.
    std::array<char, 2 * PATH_MAX + 32> line;
    std::snprintf(line.data(), line.size(), "%c %zx %s%s%s\n", library ? 'L' : 'E',
                  module.code - module.base, relative ? first_folder.data() : "",
                  relative ? "/" : "", library ? module.path : executable.data());
    append_text(id, line.data());
  }
  if (python != 0) {
    std::array<char, 16> line;
    std::snprintf(line.data(), line.size(), "@ %u\n", python);
    append_text(id, line.data());
  }
  return id;
}

/// A stack is the same again if every return address is still in its place.
struct Known {
  std::vector<UnwoundFrame> frames;
  Visit visit;

  [[nodiscard]] bool is_current() const {
    return std::ranges::all_of(frames,
                               [](const UnwoundFrame& one) { return *one.slot == one.code; });
  }
};

/// Of a frame and a kind of caller, and the line of Python.
using Key = std::pair<std::uintptr_t, event::TextId>;

struct KeyHash {
  std::size_t operator()(const Key& key) const noexcept {
    return key.first ^ std::size_t{key.second} << 32;
  }
};

using KnownStacks = std::unordered_multimap<Key, Known, KeyHash>;

/// Where return addresses are kept elsewhere, as on Arm, the stack is unwound and compared.
Known* find_by_code(KnownStacks& known, Key key, std::span<const UnwoundFrame> frames) {
  for (auto [at, end] = known.equal_range(key); at != end; ++at) {
    if (std::ranges::equal(at->second.frames, frames, {}, &UnwoundFrame::code, &UnwoundFrame::code))
      return &at->second;
  }
  return nullptr;
}

}  // namespace

event::TextId send_stack() {
  return send_frames(unwind(), python_line());
}

[[gnu::noinline]] Visit visit(std::uint32_t kind) {
  thread_local auto& known = *new KnownStacks;
  const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  const event::TextId python = python_line();
  const Key key{here << 12 ^ kind, python};
  const auto again = [](Known& stack) { return Visit{stack.visit.stack, ++stack.visit.earlier}; };
  for (auto [at, end] = known.equal_range(key); at != end; ++at) {
    if (at->second.is_current()) return again(at->second);
  }

  if (python != 0) keep_python_line(python);
  static std::atomic<int> stacks = 0;
  if (stacks >= most_stacks) return {0, UINT64_MAX};
  const Overhead overhead;
  const Frames all = unwind();
  std::vector<UnwoundFrame> callers(all.items.begin(), all.items.begin() + all.size);
  std::erase_if(callers, [&](const UnwoundFrame& frame) {
    return reinterpret_cast<std::uintptr_t>(frame.slot) < here;
  });
  if (Known* stack = find_by_code(known, key, callers)) return again(*stack);
  ++stacks;
  return known.emplace(key, Known{callers, {send_frames(all, python)}})->second.visit;
}

}  // namespace culab::injected
