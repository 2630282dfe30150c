// Runs all work in the order in which it is given, which is what its author had in mind. Meanwhile
// it follows the order that CUDA promises, and reports the pairs for which that is not the same.
// They are only suspects, since it cannot know how far a kernel's pointer reaches.

#include <unistd.h>

#include <algorithm>
#include <deque>
#include <mutex>

#include "injected/calls.hpp"
#include "injected/checks/check.hpp"
#include "injected/checks/guard.hpp"
#include "injected/log.hpp"
#include "injected/stack.hpp"
#include "trace/driver.hpp"
#include "trace/stream_order.hpp"

namespace culab::injected {
namespace {

constexpr std::size_t most_pending = 128, most_suspects = 500;
constexpr std::uint64_t time_for_guards = 300'000'000;

/// Work that the host has not waited for.
struct Pending {
  StreamOrder::Moment moment;
  WorkKind kind;
  event::Step step;
  std::vector<MemoryUse> uses, guarded;

  [[nodiscard]] bool may_use_anything() const {
    return kind == WorkKind::kernel || kind == WorkKind::graph;
  }
};

/// A kernel's pointer may reach to the end of its allocation.
std::uint64_t furthest_end(const MemoryUse& use) {
  return use.bytes > 0 ? use.address + use.bytes : use.allocation.start + use.allocation.bytes;
}

std::optional<Doubt> compare(const MemoryUse& one, const MemoryUse& other) {
  if (!one.writes && !other.writes) return std::nullopt;
  const auto end = [](const MemoryUse& use) {
    return use.address + std::max<std::uint64_t>(use.bytes, 1);
  };
  const bool surely_writes = (one.writes && one.bytes > 0) || (other.writes && other.bytes > 0);
  if (one.address < end(other) && other.address < end(one))
    return surely_writes ? Doubt::none : Doubt::some;
  const bool may_reach = one.bytes == 0 || other.bytes == 0;
  if (may_reach && one.allocation.start == other.allocation.start) return Doubt::much;
  return std::nullopt;
}

std::optional<Doubt> compare(const Pending& earlier, const Pending& later) {
  std::optional<Doubt> least;
  if (earlier.may_use_anything() || later.may_use_anything()) least = Doubt::all;
  for (const MemoryUse& one : earlier.uses) {
    for (const MemoryUse& other : later.uses) {
      if (const auto doubt = compare(one, other)) least = std::min(*doubt, least.value_or(*doubt));
    }
  }
  return least;
}

class OrderAuditor : public CallCheck {
 public:
  OrderAuditor() {
    listen_for_touches(
        [this](std::uint64_t address, bool writes) { return on_touch(address, writes); });
  }

  void before(const DriverCall& call) override {
    if (!may_use_memory(call)) return;
    mutex_.lock();  // Until `after`, so that no other thread guards what the GPU is using.
    set_guards({});
    if (call.work) uses_ = call.work->uses();
  }

  void after(const DriverCall& call) override {
    const std::lock_guard lock(mutex_);
    if (may_use_memory(call)) mutex_.unlock();
    if (call.succeeded()) call.work ? add_work(*call.work) : follow(call);
    const auto is_done = [&](const Pending& work) { return order_.host_has_waited(work.moment); };
    if (std::erase_if(pending_, is_done) > 0 || may_use_memory(call)) renew_guards();
  }

 private:
  static bool may_use_memory(const DriverCall& call) {
    return call.work || call.function.starts_with("cuMem") ||
           call.is("cuStreamAttachMemAsync", "cuCtxDestroy", "cuDevicePrimaryCtxReset",
                   "cuDevicePrimaryCtxRelease");
  }

  StreamOrder::Stream know(CUstream stream) {
    const StreamOrder::Stream number = number_of(stream);
    unsigned flags = 0;
    DRIVER(cuStreamGetFlags)(stream, &flags);
    if (number != 0 && (flags & CU_STREAM_NON_BLOCKING) == 0) order_.make_blocking(number);
    return number;
  }

  void follow(const DriverCall& call);
  void add_work(const StreamWork& work);
  void suspect(HazardKind kind, Doubt doubt, const event::Step& first, const event::Step& second);

  [[nodiscard]] GuardedRange pages_of(const MemoryUse& use) const;
  bool set_guards(std::vector<GuardedRange> ranges);
  void renew_guards();
  bool on_touch(std::uint64_t address, bool writes);

  std::recursive_mutex mutex_;
  StreamOrder order_;
  std::deque<Pending> pending_;
  std::vector<MemoryUse> uses_;  // Of the call under way.
  std::set<std::uint64_t> registered_;
  std::set<std::tuple<event::TextId, event::TextId, Doubt>> told_;
  std::uint64_t spent_on_guards_ = 0;
  bool can_guard_ = true;
};

void OrderAuditor::follow(const DriverCall& call) {
  if (call.is("cuEventRecord", "cuEventRecordWithFlags"))
    order_.record(call.word(0), know(stream_in(call.data, 1)));
  if (call.is("cuStreamWaitEvent"))
    order_.stream_waits(know(stream_in(call.data, 0)), call.word(1));
  if (call.is("cuEventSynchronize", "cuEventQuery")) order_.host_waits_for_event(call.word(0));
  if (call.is("cuStreamSynchronize", "cuStreamQuery"))
    order_.host_waits_for_stream(know(stream_in(call.data, 0)));
  if (call.is("cuCtxSynchronize", "cuMemFree", "cuMemFreeHost", "cuMemHostUnregister",
              "cuCtxDestroy", "cuDevicePrimaryCtxReset", "cuDevicePrimaryCtxRelease"))
    order_.host_waits_for_all();
  if (call.is("cuMemHostRegister")) registered_.insert(call.word(0));
}

void OrderAuditor::add_work(const StreamWork& work) {
  static const auto query = find_in_driver<CUresult(void*)>("cuStreamQuery");
  can_guard_ &= wait_a_while(query, work.stream);
  const StreamOrder::Stream stream = know(work.stream);
  Pending next{order_.give_work(stream),
               work.kind,
               {visit(2).stack, send_name(work.describe()),
                work.symbol != nullptr ? send_name(work.symbol) : 0, stream},
               uses_};
  const auto is_pageable = [](const MemoryUse& use) { return use.allocation.bytes == 0; };
  const auto host_sees = [](const MemoryUse& use) { return use.allocation.host_sees; };
  // As "API synchronization behavior" in the runtime's manual says.
  const bool host_waits =
      work.kind == WorkKind::copy &&
      ((is_pageable(uses_[0]) && uses_[0].address != 0) ||
       (work.blocking && (is_pageable(uses_[1]) || std::ranges::any_of(uses_, host_sees))));
  if (work.kind != WorkKind::free) std::erase_if(next.uses, is_pageable);
  std::ranges::copy_if(next.uses, std::back_inserter(next.guarded), host_sees);

  for (const Pending& earlier : pending_) {
    if (order_.is_before(earlier.moment, stream)) continue;
    const HazardKind kind =
        work.kind == WorkKind::free ? HazardKind::early_free : HazardKind::unordered_streams;
    if (const auto doubt = compare(earlier, next)) suspect(kind, *doubt, earlier.step, next.step);
  }
  if (host_waits) return order_.host_waits_for_stream(stream);
  // Its arguments need not show all that a graph or a kernel uses.
  if (work.kind == WorkKind::graph) suspect(HazardKind::early_host, Doubt::all, next.step, {});
  if (work.kind != WorkKind::other) pending_.push_back(std::move(next));
  if (pending_.size() > most_pending) pending_.pop_front();
}

void OrderAuditor::suspect(HazardKind kind, Doubt doubt, const event::Step& first,
                           const event::Step& second) {
  if (told_.size() < most_suspects && told_.insert({first.stack, second.stack, doubt}).second)
    send(event::Suspect{kind, doubt, first, second});
}

/// Registered memory may share its first and last page with anything, even a stack.
GuardedRange OrderAuditor::pages_of(const MemoryUse& use) const {
  static const std::uint64_t page = ::sysconf(_SC_PAGESIZE);
  const std::uint64_t end = furthest_end(use);
  const std::uint64_t inwards = registered_.contains(use.allocation.start) ? page - 1 : 0;
  return {(use.address + inwards) / page * page, (end + page - 1 - inwards) / page * page,
          !use.writes};
}

bool OrderAuditor::set_guards(std::vector<GuardedRange> ranges) {
  const std::uint64_t start = now();
  const bool done = guard(std::move(ranges));
  spent_on_guards_ += now() - start;
  return done && spent_on_guards_ < time_for_guards;
}

/// Whatever cannot be guarded may be touched unseen.
void OrderAuditor::renew_guards() {
  std::vector<GuardedRange> ranges;
  for (const Pending& work : pending_) {
    for (const MemoryUse& use : work.guarded) {
      const GuardedRange range = pages_of(use);
      if (!can_guard_ || range.start >= range.end)
        suspect(HazardKind::early_host, Doubt::much, work.step, {});
      else if (std::ranges::count(ranges, range) == 0)
        ranges.push_back(range);
    }
  }
  if (set_guards(ranges) || !can_guard_) return;
  can_guard_ = false;
  renew_guards();
}

bool OrderAuditor::on_touch(std::uint64_t address, bool writes) {
  const OwnCalls own;
  const std::lock_guard lock(mutex_);
  std::size_t touched = 0;
  for (Pending& work : pending_) {
    touched += std::erase_if(work.guarded, [&](const MemoryUse& use) {
      const GuardedRange range = pages_of(use);
      if (address < range.start || address >= range.end || (range.may_read && !writes))
        return false;
      if (address < use.address || address >= furthest_end(use)) {
        suspect(HazardKind::early_host, Doubt::much, work.step, {});  // It only shares the page.
      } else {
        suspect(HazardKind::early_host, use.bytes > 0 ? Doubt::none : Doubt::some, work.step,
                {send_stack(), send_name(writes ? "write" : "read")});
      }
      return true;
    });
  }
  renew_guards();
  return touched > 0;
}

}  // namespace

std::unique_ptr<CallCheck> audit_order() {
  return std::make_unique<OrderAuditor>();
}

}  // namespace culab::injected
