#include "subject/program/trace/memory.hpp"

#include <algorithm>

namespace culab {

std::optional<MemoryBook::Address> MemoryBook::start_of_block(Address inside) const {
  const auto after = blocks_.upper_bound(inside);
  if (after == blocks_.begin()) return std::nullopt;
  const auto& [start, block] = *std::prev(after);
  const bool holds_it = start.first == inside.first && inside.second - start.second < block.bytes;
  return holds_it ? std::optional(start) : std::nullopt;
}

void MemoryBook::allocate(int process, const event::Call& call, double seconds) {
  if (call.bytes == 0) return;
  Turnover& turnover = turnover_[call.stack];
  turnover.allocating_seconds += seconds;
  if (turnover.renewals < turnover.frees) ++turnover.renewals;

  const Address start{process, call.address};
  const auto first = blocks_.lower_bound(start_of_block(start).value_or(start)),
             last = blocks_.lower_bound({process, call.address + call.bytes});
  blocks_.erase(first, last);
  const bool on_device = call.action == event::Action::allocate;
  blocks_[start] = {call.bytes, call.stack, on_device};
  if (call.action != event::Action::allocate_pinned) largest_ = std::max(largest_, call.bytes);
}

void MemoryBook::free(int process, std::uint64_t address, double seconds) {
  const auto found = blocks_.find({process, address});
  if (found == blocks_.end()) return;
  Turnover& turnover = turnover_[found->second.stack];
  ++turnover.frees;
  turnover.freeing_seconds += seconds;
  found->second.freed = true;
  freed_device_memory_ |= found->second.on_device;
}

void MemoryBook::free_all(int process) {
  for (auto& [start, block] : blocks_) {
    if (start.first == process) block.freed = true;
  }
}

void MemoryBook::migrate(int process, const event::Migration& migration) {
  // Small blocks share a page, which moves whole.
  auto start = start_of_block({process, migration.address});
  const auto next = blocks_.lower_bound({process, migration.address});
  if (!start && next != blocks_.end() &&
      next->first < Address{process, migration.address + migration.bytes})
    start = next->first;
  if (!start) return;

  Block& block = blocks_[*start];
  Traffic& traffic = traffic_[block.stack];
  traffic.bytes += static_cast<double>(migration.bytes);
  if (!migration.to_gpu)
    traffic.round_trips = std::max(traffic.round_trips, ++block.returns[migration.address]);
}

bool MemoryBook::was_freed(int process, std::uint64_t address) const {
  const auto found = blocks_.find({process, address});
  return found != blocks_.end() && found->second.freed;
}

std::uint64_t MemoryBook::size_of_block_at(int process, std::uint64_t address) const {
  const auto found = blocks_.find({process, address});
  return found != blocks_.end() && !found->second.freed ? found->second.bytes : 0;
}

std::optional<event::TextId> MemoryBook::find_device_memory(int process,
                                                            std::uint64_t address) const {
  const auto start = start_of_block({process, address});
  if (!start || !blocks_.at(*start).on_device) return std::nullopt;
  return blocks_.at(*start).stack;
}

std::vector<MemorySite> MemoryBook::sites(Texts& texts) const {
  std::map<std::pair<SourceLine, bool>, MemorySite> sites;
  const auto site_of = [&](const Stack& stack) -> MemorySite& {
    return sites.try_emplace({stack.place, stack.own()}, MemorySite{stack.place, stack.own()})
        .first->second;
  };
  // An unrolled loop has several stacks for one path of lines.
  std::map<std::pair<std::vector<Frame>, event::TextId>, std::size_t> by_path;
  for (const auto& [start, block] : blocks_) {
    if (block.freed) continue;
    const Stack& stack = texts.stack(block.stack);
    MemorySite& site = site_of(stack);
    ++site.unfreed;
    site.unfreed_bytes += static_cast<double>(block.bytes);
    const std::size_t same_way = ++by_path[{stack.frames, stack.frames.empty() ? block.stack : 0}];
    site.most_unfreed = std::max(site.most_unfreed, same_way);
  }
  for (const auto& [stack, traffic] : traffic_) {
    MemorySite& site = site_of(texts.stack(stack));
    site.round_trips = std::max(site.round_trips, traffic.round_trips);
    site.moved_bytes += traffic.bytes;
  }
  for (const auto& [stack, turnover] : turnover_) {
    if (turnover.renewals == 0) continue;
    MemorySite& site = site_of(texts.stack(stack));
    site.renewals += turnover.renewals;
    site.allocating_seconds += turnover.allocating_seconds;
    site.freeing_seconds += turnover.freeing_seconds;
  }

  std::vector<MemorySite> all;
  for (const auto& [key, site] : sites) all.push_back(site);
  std::ranges::stable_sort(all, std::greater{}, [](const MemorySite& site) {
    return site.unfreed_bytes + site.moved_bytes;
  });
  return all;
}

}  // namespace culab
