// Follows a traced program's allocations, to find leaks and managed memory that thrashes.
#pragma once

#include <map>

#include "subject/program/trace/stacks.hpp"

namespace culab {

/// What a program has allocated, and what became of it.
class MemoryBook {
 public:
  void allocate(int process, const event::Call& call);
  void free(int process, std::uint64_t address);
  void free_all(int process);
  void migrate(int process, const event::Migration& migration);

  [[nodiscard]] bool was_freed(int process, std::uint64_t address) const;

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

  [[nodiscard]] std::optional<Address> start_of_block(Address inside) const;

  std::map<Address, Block> blocks_;
  std::map<event::TextId, Traffic> traffic_;
};

}  // namespace culab
