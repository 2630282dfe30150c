// Runs in the user's kernel, before each access to global memory and each barrier.

#include <sanitizer_patching.h>

#include "races/order.hpp"

namespace culab::races {
namespace {

constexpr unsigned instruction_bytes = 16;
constexpr unsigned golden_ratio = 2654435761U;

/// Past the L1 cache, since other blocks change it.
template <class Value>
CULAB_ON_GPU volatile Value& fresh(Value& value) {
  return value;
}

CULAB_ON_GPU Word block_number() {
  return (Word{blockIdx.z} * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

CULAB_ON_GPU unsigned thread_number() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

CULAB_ON_GPU bool is_followed(const Shadow* shadow) {
  return shadow != nullptr && block_number() < shadow->blocks;
}

/// 0 in a function outside the kernel, and past the most sites.
CULAB_ON_GPU unsigned site_at(const Shadow& shadow, Word pc) {
  const Word instruction = (pc - shadow.code) / instruction_bytes;
  return instruction < shadow.instructions ? shadow.site_of[instruction] : 0;
}

CULAB_ON_GPU BlockState state_of(const Shadow& shadow, unsigned block) {
  BlockState& state = shadow.block_states[block];
  return {fresh(state.signals), fresh(state.has_polled)};
}

CULAB_ON_GPU Access access_at(unsigned site, unsigned thread) {
  Access access{0};
  access.of.site = site;
  access.of.block = block_number();
  access.of.thread = thread;
  return access;
}

/// Keeps the first of each kind for each pair of sites.
CULAB_ON_GPU void report(Shadow& shadow, Conflict conflict, Access earlier, Access later) {
  const unsigned key =
      (static_cast<unsigned>(conflict) * most_sites + earlier.of.site) * most_sites + later.of.site;
  const unsigned slot = (key * golden_ratio >> 16) % report_slots;
  unsigned& owner = shadow.report_keys[slot];
  if (fresh(owner) == 0 && atomicCAS(&owner, 0, key) == 0)
    shadow.reports->slots[slot] = {conflict, earlier, later};
}

CULAB_ON_GPU void check(Shadow& shadow, Access earlier, Access later) {
  if (earlier.of.site == 0) return;
  if (earlier.of.block == later.of.block && earlier.of.thread == later.of.thread) return;
  const Conflict conflict = find_conflict(
      shadow, earlier, later, state_of(shadow, earlier.of.block), state_of(shadow, later.of.block));
  if (conflict != Conflict::none) report(shadow, conflict, earlier, later);
}

/// Null if there is no slot for its page.
CULAB_ON_GPU Cell* find_cell(const Shadow& shadow, Word address) {
  constexpr unsigned most_tries = 8, bits_of_page = 48;
  const Word page = shadow.number << bits_of_page | address / page_bytes;
  const unsigned start = static_cast<unsigned>(page + shadow.number) * golden_ratio >> 16;
  for (unsigned tries = 0; tries < most_tries; ++tries) {
    const unsigned slot = (start + tries) % page_slots;
    Word owner = fresh(shadow.pages[slot]);
    if (owner == 0) owner = atomicCAS(&shadow.pages[slot], 0, page);
    if (owner == 0 || owner == page)
      return shadow.cells + Word{slot} * cells_in_page + address % page_bytes / 4;
  }
  return nullptr;
}

CULAB_ON_GPU unsigned word_at(const volatile void* memory, unsigned offset, unsigned size) {
  unsigned word = 0;
  for (unsigned byte = 0; byte < size; ++byte)
    word = word << 8 | static_cast<const volatile unsigned char*>(memory)[offset + byte];
  return word;
}

CULAB_ON_GPU void follow(Shadow& shadow, Access access, const Site& site, const void* pointer,
                         unsigned size, const void* value) {
  const Word address = reinterpret_cast<Word>(pointer);
  const unsigned width = min(size, 4U);
  Cell* cell = find_cell(shadow, address);
  if (cell == nullptr || address % size != 0) return;
  access.of.bytes = ((1 << width) - 1) << address % 4;
  for (unsigned offset = 0; offset < size; offset += 4, ++cell) {
    if (!site.writes) {
      if (!site.strong) fresh(cell->read) = access.bits;
      check(shadow, {fresh(cell->write)}, access);
      continue;
    }
    if (!site.strong && value != nullptr) {
      const unsigned word = word_at(value, offset, width);
      if (word == word_at(pointer, offset, width)) continue;  // No order can matter to it.
      access.of.value = word * golden_ratio >> 26;
    }
    check(shadow, {atomicExch(&cell->write, access.bits)}, access);
    check(shadow, {fresh(cell->read)}, access);
  }
}

}  // namespace

extern "C" __device__ __noinline__ SanitizerPatchResult on_access(void* data, uint64_t pc,
                                                                  void* pointer, uint32_t size,
                                                                  uint32_t /*flags*/,
                                                                  const void* value) {
  auto* shadow = static_cast<Shadow*>(data);
  if (!is_followed(shadow) || size == 0) return SANITIZER_PATCH_SUCCESS;
  Access access = access_at(site_at(*shadow, pc), thread_number());
  const Site site = shadow->sites[access.of.site];
  const bool unknown = access.of.site == 0;

  BlockState& block = shadow->block_states[access.of.block];
  const unsigned signals = fresh(block.signals);
  access.of.signals = min(signals, most_signals);
  if (unknown || (site.strong && site.reads && site.after_poll)) fresh(block.has_polled) = 1;
  if ((unknown || site.signals) && signals <= most_signals) {
    atomicAdd(&block.signals, 1);
    __threadfence();
  }
  if (unknown) return SANITIZER_PATCH_SUCCESS;

  if (shadow->thread_states != nullptr) {
    const ThreadState& thread =
        shadow->thread_states[block_number() * shadow->block_size + thread_number()];
    access.of.barriers = min(unsigned{thread.barriers}, most_barriers);
  }
  follow(*shadow, access, site, pointer, size, value);
  return SANITIZER_PATCH_SUCCESS;
}

extern "C" __device__ __noinline__ SanitizerPatchResult on_barrier(void* data, uint64_t pc,
                                                                   uint32_t /*index*/,
                                                                   uint32_t /*threads*/,
                                                                   uint32_t /*flags*/) {
  auto* shadow = static_cast<Shadow*>(data);
  if (!is_followed(shadow) || shadow->thread_states == nullptr) return SANITIZER_PATCH_SUCCESS;
  ThreadState* threads = shadow->thread_states + block_number() * shadow->block_size;
  ThreadState& mine = threads[thread_number()];
  const unsigned site = site_at(*shadow, pc), passed = mine.barriers;
  if (passed == UINT16_MAX) return SANITIZER_PATCH_SUCCESS;
  fresh(mine.barriers) = passed + 1;
  fresh(mine.last_barrier) = site;

  // Every thread that is still running has reached the barrier before this one.
  const unsigned next = (thread_number() + 1) % shadow->block_size;
  if (site != 0 && !shadow->ordered_in_block && fresh(threads[next].barriers) < passed &&
      fresh(threads[next].last_barrier) == site)
    report(*shadow, Conflict::left_barrier_loop, access_at(site, next),
           access_at(site, thread_number()));
  return SANITIZER_PATCH_SUCCESS;
}

}  // namespace culab::races
