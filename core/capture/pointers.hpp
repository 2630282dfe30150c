// Finds the pointers in a launch's arguments and memory. Any aligned word that falls in a block, or
// at its end, counts as one. The replay of the original shows if that was wrong.
#pragma once

#include <algorithm>
#include <cstring>
#include <optional>
#include <span>

#include "capture/launch.hpp"

namespace culab::capture {

/// The blocks are in the order of their addresses.
inline std::optional<std::size_t> block_at(std::span<const Block> blocks, std::uint64_t address) {
  const auto after = std::ranges::upper_bound(blocks, address, {}, &Block::address);
  if (after == blocks.begin() || address - std::prev(after)->address > std::prev(after)->bytes)
    return std::nullopt;
  return std::prev(after) - blocks.begin();
}

/// Calls `use` with each pointer's offset in the bytes, its value, and the index of its block.
void for_each_pointer(std::string_view bytes, std::span<const Block> blocks, const auto& use) {
  if (blocks.empty()) return;
  const std::uint64_t low = blocks.front().address,
                      span = blocks.back().address + blocks.back().bytes - low;
  for (std::size_t at = 0; at + sizeof(std::uint64_t) <= bytes.size();
       at += sizeof(std::uint64_t)) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[at], sizeof word);
    if (word - low > span) continue;
    if (const auto block = block_at(blocks, word)) use(at, word, *block);
  }
}

/// Points each to the same place in a block that now starts at `starts[index]`.
inline void relocate(std::span<char> bytes, std::span<const Block> blocks,
                     std::span<const std::uint64_t> starts) {
  for_each_pointer({bytes.data(), bytes.size()}, blocks,
                   [&](std::size_t at, std::uint64_t word, std::size_t block) {
                     const std::uint64_t moved = word - blocks[block].address + starts[block];
                     std::memcpy(&bytes[at], &moved, sizeof moved);
                   });
}

}  // namespace culab::capture
