// What tool.cpp gives patch.cu for one launch, and what it gets back.
//
// This folder is the tool that finds races in global memory. culab compiles it on first use, since
// it must be built with the headers of the very compute-sanitizer whose library it calls. It is
// injected into a process, where it has every global access of the user's kernels call patch.cu.
#pragma once

#include <cstdint>

namespace culab::races {

using Word = unsigned long long;  // As CUDA's atomics name it.

/// An instruction that touches global memory, or a barrier. The flags about fences say that there
/// is such a way through the code, and not that it was taken, so they err towards silence.
struct Site {
  bool reads = false, writes = false;
  bool strong = false;         // Atomic or volatile.
  bool signals = false;        // Another block may be waiting for this write.
  bool before_atomic = false;  // As is the first read of a loop around atomicCAS.
  bool before_signal = false, after_poll = false;
  bool released = false;  // A fence and then a signal may follow it.
  bool acquired = false;  // A strong read and then a fence may come before it.
};

constexpr unsigned most_sites = 1024, most_blocks = 1 << 20;
constexpr unsigned most_barriers = 255, most_signals = 63;  // Counting stops there.

union Access {
  Word bits;
  struct {
    Word site : 10;  // 0 if there was no access.
    Word block : 20, thread : 10;
    Word bytes : 4;     // One bit for each.
    Word barriers : 8;  // That the thread had passed.
    Word signals : 6;   // That its block had given.
    Word value : 6;     // A hash of what it wrote.
  } of;
};

/// The last accesses to four bytes.
struct Cell {
  Word write, read;
};

/// Memory is followed in the pages that are touched first, as far as there are slots for them.
constexpr unsigned page_bytes = 64 << 10, cells_in_page = page_bytes / 4, page_slots = 1024;

struct BlockState {
  unsigned signals, has_polled;
};

struct ThreadState {
  std::uint16_t barriers, last_barrier;
};

/// Where one pair of sites has several, the first says most.
enum class Conflict : std::uint8_t {
  none,
  barrier_between_blocks,
  unordered_threads,
  no_fence_before_signal,
  no_fence_after_signal,
  left_barrier_loop
};

struct Report {
  Conflict conflict;
  Access earlier, later;
};

constexpr unsigned report_slots = 128;

struct Reports {
  Report slots[report_slots];
};

struct Shadow {
  Reports* reports;
  unsigned report_keys[report_slots];  // 0 if the slot is free.

  Word code;  // Its address.
  unsigned instructions;
  const std::uint16_t* site_of;  // For each instruction.
  const Site* sites;
  bool ordered_in_block, ordered_across_blocks;  // By means that are not followed.

  unsigned blocks, block_size;  // Later blocks are not followed.
  BlockState* block_states;
  ThreadState* thread_states;  // Null without barriers.

  // The kernels of a graph share these, and tell their pages apart by their numbers.
  Word number;
  Word* pages;
  Cell* cells;
};

}  // namespace culab::races
