// Looks for freed device memory in the arguments of kernels and copies. As a rule the next
// allocation takes a freed block's address, and then no tool can tell, so the blocks are kept back.

#include <algorithm>
#include <deque>
#include <mutex>
#include <set>

#include "injected/checks/check.hpp"
#include "injected/log.hpp"
#include "injected/stack.hpp"
#include "trace/driver.hpp"

namespace culab::injected {
namespace {

constexpr std::size_t most_blocks = 256;
constexpr std::uint64_t most_kept_bytes = std::uint64_t{512} << 20, launches_to_inspect = 64;

class FreeAuditor : public CallCheck {
 public:
  void before(const DriverCall& call) override {
    const std::lock_guard lock(mutex_);
    if (call.is("cuMemFree")) being_freed_ = allocation_at(call.word(0));
    if (call.is("cuCtxDestroy", "cuDevicePrimaryCtxReset")) freed_.clear();
    if (call.work && !freed_.empty()) inspect(*call.work);
  }

  void after(const DriverCall& call) override {
    const std::lock_guard lock(mutex_);
    if (!call.is("cuMemFree") || !call.succeeded() || being_freed_.bytes == 0) return;
    std::erase_if(freed_, [](const Freed& old) { return old.start == being_freed_.start; });
    freed_.push_front({being_freed_.start, being_freed_.bytes, visit(0).stack, keep_back()});
    std::uint64_t kept_bytes = 0;
    for (std::size_t index = 0; index < freed_.size(); ++index) {
      Freed& block = freed_[index];
      kept_bytes += block.kept ? block.bytes : 0;
      if (!block.kept || (kept_bytes <= most_kept_bytes && index < most_blocks)) continue;
      DRIVER(cuMemFree_v2)(block.start);
      block.kept = false;
    }
    freed_.resize(std::min(freed_.size(), most_blocks));
  }

 private:
  struct Freed {
    std::uint64_t start = 0, bytes = 0;
    event::TextId stack = 0;
    bool kept = false;
  };

  /// A callback cannot stop a free. But the same size, asked for at once, gets the same block.
  static bool keep_back() {
    constexpr unsigned char poison = 0xFF;
    CUdeviceptr address = 0;
    if (being_freed_.host_sees || being_freed_.bytes > most_kept_bytes ||
        DRIVER(cuMemAlloc_v2)(&address, being_freed_.bytes) != CUDA_SUCCESS)
      return false;
    if (address != being_freed_.start) {
      DRIVER(cuMemFree_v2)(address);
      return false;
    }
    DRIVER(cuMemsetD8_v2)(address, poison, being_freed_.bytes);
    DRIVER(cuStreamSynchronize)(nullptr);
    return true;
  }

  [[nodiscard]] const Freed* find_freed(std::uint64_t address) const {
    const auto found = std::ranges::find_if(
        freed_, [&](const Freed& block) { return address - block.start < block.bytes; });
    return found != freed_.end() && (found->kept || allocation_at(address).bytes == 0) ? &*found
                                                                                       : nullptr;
  }

  void inspect(const StreamWork& work) {
    const Visit here = visit(1);
    if (here.earlier >= launches_to_inspect) return;
    const std::vector<MemoryUse> uses = work.uses();
    for (const MemoryUse& use : uses) {
      const Freed* freed = find_freed(use.address);
      // A range may be given by its end, where the next block starts.
      const bool ends_another = std::ranges::any_of(uses, [&](const MemoryUse& other) {
        return other.allocation.start + other.allocation.bytes == use.address;
      });
      // The host may since have been given pageable memory at that address.
      const bool may_be_hosts = work.kind == WorkKind::copy && freed != nullptr && !freed->kept;
      if (freed == nullptr || ends_another || may_be_hosts ||
          !told_.insert({freed->stack, here.stack}).second)
        continue;
      send(event::Suspect{HazardKind::freed_argument,
                          use.in_struct ? Doubt::some : Doubt::none,
                          {freed->stack, send_name("cudaFree")},
                          {here.stack, send_name(work.describe()),
                           work.symbol != nullptr ? send_name(work.symbol) : 0}});
    }
  }

  static inline thread_local Allocation being_freed_;
  std::mutex mutex_;
  std::deque<Freed> freed_;  // The latest first.
  std::set<std::pair<event::TextId, event::TextId>> told_;
};

}  // namespace

std::unique_ptr<CallCheck> audit_frees() {
  return std::make_unique<FreeAuditor>();
}

}  // namespace culab::injected
