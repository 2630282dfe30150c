// The GPU memory of the tensors that Python's frameworks allocate. Their own allocators hand back
// blocks that still hold the last right answer, and round sizes up, which hides an overrun. Here a
// block has the very size that was asked for, lies between guard zones, and starts as poison.
#pragma once

#include <list>
#include <map>
#include <mutex>

#include "worker/failure.hpp"
#include "worker/memory/region.hpp"

namespace culab::python {

/// Any thread may call it.
class TensorPool {
 public:
  /// Unguarded, it leaves an overrun for a sanitizer to see.
  explicit TensorPool(bool guarded) : zone_bytes_(guarded ? 16 << 10 : 0) {}

  /// For use on that stream. Throws a Failure.
  void* take(std::size_t bytes, cudaStream_t stream);
  void give_back(void* data);

  /// Another stream uses the block too, so it is not handed out again in this run.
  void share(void* data);

  /// All work of earlier runs must have ended.
  void begin_run();

  /// Fills the blocks that are free. Until `find_overrun`, each is then handed out only once, as
  /// far as memory allows.
  void poison(unsigned char value);

  /// Around the blocks that have been in use since the last call. The GPU must be idle.
  std::optional<Failure> find_overrun();

  /// Returns the free blocks to CUDA.
  void trim();

 private:
  struct Block {
    Region region;
    std::size_t bytes = 0;
    cudaStream_t stream = nullptr;
    std::size_t freed_in = 0;  // The run.
    bool shared = false, used = true, free = false;
    bool in_graph = false;  // Every replay uses it, whoever frees it.
  };

  [[nodiscard]] std::byte* data_of(const Block& block) const {
    return block.region.data() + zone_bytes_;
  }
  Block* reuse(std::size_t bytes, cudaStream_t stream);
  Block& create(std::size_t bytes);
  void fill_guards(const Block& block);
  void fill(std::byte* start, unsigned char value, std::size_t bytes);

  std::recursive_mutex mutex_;
  std::size_t zone_bytes_;
  std::map<void*, Block> blocks_;                  // By their data.
  std::map<std::size_t, std::list<Block*>> free_;  // By size, with the last to be freed in front.
  cudaStream_t own_stream_ = nullptr;
  std::size_t run_ = 1;
  unsigned char poison_ = 0xFF;
  std::size_t spare_blocks_ = 0,
              spare_bytes_ = 0;  // That may still be made to avoid using one twice.
};

}  // namespace culab::python
