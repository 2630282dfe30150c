// Follows a traced program's allocations, to find leaks, churn, and managed memory that thrashes.
#pragma once

#include <map>

#include "subject/program/trace/stacks.hpp"

namespace culab {

/// What a program has allocated, and what became of it.
class MemoryBook {
 public:
  /// `seconds` is what the call took, without starting CUDA.
  void allocate(int process, const event::Call& call, double seconds);
  void free(int process, std::uint64_t address, double seconds = 0);
  void free_all(int process);
  void migrate(int process, const event::Migration& migration);

  [[nodiscard]] bool was_freed(int process, std::uint64_t address) const;
  [[nodiscard]] bool freed_device_memory() const { return freed_device_memory_; }

  /// In bytes, of device or managed memory.
  [[nodiscard]] std::uint64_t largest_block() const { return largest_; }

  /// 0 unless one starts there.
  [[nodiscard]] std::uint64_t size_of_block_at(int process, std::uint64_t address) const;

  /// The stack that allocated the device memory at this address, if any did.
  [[nodiscard]] std::optional<event::TextId> find_device_memory(int process,
                                                                std::uint64_t address) const;

  /// Those with something to tell, the largest first.
  [[nodiscard]] std::vector<MemorySite> sites(Texts& texts) const;

 private:
  using Address = std::pair<int, std::uint64_t>;

  /// Kept after it is freed, until its place is taken, since its migrations are told late.
  struct Block {
    std::uint64_t bytes = 0;
    event::TextId stack = 0;
    bool on_device = false, freed = false;
    std::map<std::uint64_t, std::size_t> returns;  // To the host, by page.
  };

  struct Traffic {
    std::size_t round_trips = 0;
    double bytes = 0;
  };

  struct Turnover {
    std::size_t frees = 0, renewals = 0;
    double allocating_seconds = 0, freeing_seconds = 0;
  };

  [[nodiscard]] std::optional<Address> start_of_block(Address inside) const;

  std::map<Address, Block> blocks_;
  std::map<event::TextId, Traffic> traffic_;
  std::map<event::TextId, Turnover> turnover_;  // By the stack that allocates.
  std::uint64_t largest_ = 0;
  bool freed_device_memory_ = false;
};

}  // namespace culab
