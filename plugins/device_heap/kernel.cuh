// The kernel under study: `new` and `delete` in a loop, with a record of what each thread saw.
#pragma once

#include <culab/plugin.cuh>

/// One round of one thread.
struct Sighting {
  std::uint64_t allocated;  // What `new` gave this thread; 0 if the heap was full.
  std::uint64_t used;       // What the pointer held when the thread came to use it.
  double on_arrival;        // The block's first element, before the thread wrote to it.
  double read_back;         // The same element, after.
};

struct Plan {
  std::size_t threads, rounds, first_length;
  bool global_pointer, free;

  [[nodiscard]] __host__ __device__ std::size_t length(std::size_t round) const {
    return first_length + round;
  }

  /// What a thread writes into its block: 2003 is thread 1 in round 3.
  static __host__ __device__ double stamp(std::size_t thread, std::size_t round) {
    return static_cast<double>(1000 * (thread + 1) + round);
  }
};

// There is one of these for the whole grid, not one for each thread. It is volatile so that it is
// really read each time, as it would be in a debug build or across a call.
__device__ double* volatile shared_pointer;

__global__ void allocate_in_rounds(Plan plan, Sighting* sightings) {
  const std::size_t thread = culab::thread_index();
  if (thread >= plan.threads) return;
  double* volatile own_pointer = nullptr;
  double* volatile& pointer = plan.global_pointer ? shared_pointer : own_pointer;

  for (std::size_t round = 0; round < plan.rounds; ++round) {
    Sighting& sighting = sightings[thread * plan.rounds + round];
    auto* const fresh = new double[plan.length(round)];
    sighting = {reinterpret_cast<std::uint64_t>(fresh), 0, 0, 0};
    if (fresh == nullptr) continue;  // Device code has no exceptions: a failed `new` gives null.
    pointer = fresh;

    volatile double* const block = pointer;
    sighting.used = reinterpret_cast<std::uint64_t>(block);
    sighting.on_arrival = block[0];
    block[0] = Plan::stamp(thread, round);
    sighting.read_back = block[0];

    if (plan.free) delete[] pointer;
  }
}
