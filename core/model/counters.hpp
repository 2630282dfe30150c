// What the hardware counted in one launch. The injected library uses this too, so it stays plain.
#pragma once

namespace culab {

struct Counters {
  double seconds = 0;
  double cycles = 0;  // Of all multiprocessors together.
  double memory_bytes = 0;

  // The share of its peak that each unit reached, over the whole time.
  double memory = 0, l2 = 0, l1 = 0, issue = 0;
  double fp32 = 0, fp64 = 0, tensor = 0, integer = 0, special = 0;
  double busiest_atomics = 0, mean_atomics = 0;  // Of L2's atomic units.

  double active = 0;     // The share of the time in which a multiprocessor had work.
  double occupancy = 0;  // The share of its places for warps that were taken then.

  // Instructions and requests are a warp's. A sector is 32 bytes, and a wavefront is one turn of
  // the banks of shared memory.
  double instructions = 0, threads_per_instruction = 0;
  double loads = 0, load_sectors = 0, stores = 0, store_sectors = 0;
  double shared_wavefronts = 0, shared_atomic_wavefronts = 0, bank_conflicts = 0;
  double local_accesses = 0;

  // These need the kernel's code patched, which takes time. They are 0 if that was not done.
  double used_of_load_sectors = 0, used_of_store_sectors = 0;
  double fp32_operations = 0, fp64_operations = 0;
};

/// Up to this many sectors for a request are right for any type. More may only be a wider one.
constexpr double most_plain_sectors = 5.5;

inline bool may_be_uncoalesced(const Counters& counters) {
  return counters.load_sectors > most_plain_sectors * counters.loads ||
         counters.store_sectors > most_plain_sectors * counters.stores;
}

}  // namespace culab
