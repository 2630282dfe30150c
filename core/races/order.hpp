// Whether anything orders two accesses to the same word. Tests run this on the host.
#pragma once

#include "races/shadow.hpp"

#ifdef __CUDACC__
#define CULAB_ON_GPU __device__ __forceinline__
#else
#define CULAB_ON_GPU inline
#endif

namespace culab::races {

/// Whether their order could matter.
CULAB_ON_GPU bool clash(const Site& first, Access earlier, const Site& second, Access later) {
  if ((earlier.of.bytes & later.of.bytes) == 0 || (first.strong && second.strong)) return false;
  if (first.strong && !second.writes) return !second.before_atomic || !first.reads;
  if (second.strong && !first.writes) return !first.before_atomic || !second.reads;
  if (second.strong) return !first.signals;
  const bool same_value = first.writes && second.writes && !first.strong &&
                          earlier.of.value == later.of.value && earlier.of.bytes == later.of.bytes;
  return !same_value;
}

/// `giver` and `taker` are the states of the blocks of the earlier access and of the later one.
CULAB_ON_GPU Conflict find_conflict(const Shadow& shadow, Access earlier, Access later,
                                    BlockState giver, BlockState taker) {
  constexpr unsigned warp_size = 32;
  const Site first = shadow.sites[earlier.of.site], second = shadow.sites[later.of.site];
  if (!clash(first, earlier, second, later)) return Conflict::none;

  const bool same_block = earlier.of.block == later.of.block;
  const bool barrier_between = earlier.of.barriers != later.of.barriers;
  if (same_block ? shadow.ordered_in_block : shadow.ordered_across_blocks) return Conflict::none;
  if (same_block && (barrier_between || later.of.barriers == most_barriers ||
                     earlier.of.thread / warp_size == later.of.thread / warp_size))
    return Conflict::none;

  // Any order needs the one block to have signalled since, and the other to have looked.
  const bool signalled = earlier.of.signals == most_signals || giver.signals > earlier.of.signals;
  if (!signalled || !first.before_signal || taker.has_polled == 0 || !second.after_poll)
    return barrier_between ? Conflict::barrier_between_blocks : Conflict::unordered_threads;
  // A read has ended before a signal that follows it, and a counter may be reset by its last user.
  if (!first.writes || (first.strong && second.writes)) return Conflict::none;
  if (!first.released) return Conflict::no_fence_before_signal;
  // Only a plain read can be served from a cache that the other block's write did not reach.
  const bool may_be_stale = !same_block && !second.writes && !second.strong && !second.acquired;
  return may_be_stale ? Conflict::no_fence_after_signal : Conflict::none;
}

}  // namespace culab::races
