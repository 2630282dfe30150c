// Two things that happen to the same memory, with nothing to say which comes first.
#pragma once

#include "model/observed.hpp"

namespace culab {

CULAB_NAMED_ENUM(HazardKind,
                 // Between the threads of one kernel.
                 unordered_threads,
                 barrier_between_blocks,  // Only a barrier of one block lies between them.
                 no_fence_before_signal, no_fence_after_signal,
                 left_barrier_loop,  // `first` is the loop, and `second` its barrier.
                 unwritten_shared,   // `first` is the launch.

                 // Between calls.
                 unordered_streams, early_host, early_free,
                 freed_argument,  // `first` is the free.
                 unknown);

struct Operation {
  SourceLine place;
  std::string what;  // "read", "cudaMemsetAsync", "the kernel tally".
  std::string by;    // "thread (0,0,0) in block (1,0,0)", "the default stream".
};

struct Hazard {
  HazardKind kind = HazardKind::unknown;
  Operation first, second;
  std::string kernel;         // That holds both, if one does.
  std::string ignored_index;  // "blockIdx.y", if only an index that is never read tells them apart.
  std::string difference;     // What it was seen to change in the output, as a clause.
};

inline bool is_race(const Hazard& hazard) {
  return hazard.kind <= HazardKind::no_fence_after_signal;
}

/// How far it is from certain that two operations use the same memory.
enum class Doubt : std::uint8_t { none, some, much, all };

/// Two calls that nothing orders. It is no hazard until another order changes the output.
struct Suspect {
  Hazard hazard;
  Doubt doubt = Doubt::all;
  std::uint32_t stream = 0;  // Of the first, by the number that it has in every check run.
};

}  // namespace culab
