// A traced program's kernels and copies, by line of source.
#pragma once

#include <map>

#include "subject/program/trace/stacks.hpp"

namespace culab {

/// Adds up kernels and copies by the line that asked for them.
class SiteBook {
 public:
  /// One that gives the GPU work. `host_seconds` is what it took, without loading code.
  void call(int process, const event::Call& call, double host_seconds);
  void work(int process, const event::GpuWork& work);

  /// Sets the sites, the longest first, and the totals.
  void finish(Texts& texts, ProgramTrace& trace);

 private:
  using Order = std::pair<int, std::uint32_t>;

  struct Request {
    Order order;
    event::TextId stack = 0, kernel = 0;
  };

  struct Launches {
    std::size_t count = 0;
    double host_seconds = 0, gpu_seconds = 0;
    Record longest;
    bool in_graph = false;
  };

  Request& request_at(Order order);
  void add(const Request& request, const event::GpuWork& work);

  std::vector<Request> requests_{1 << 18};  // The latest, each in the slot that its order gives.
  std::multimap<Order, event::GpuWork> early_;  // Work that was told before its call had returned.
  std::size_t launches_ = 0;
  std::map<std::pair<event::TextId, event::TextId>, Launches> kernels_;  // By stack and name.
  std::map<std::tuple<event::TextId, Direction, bool>, CopySite> copies_;
};

Direction direction_of(const Record& record);

}  // namespace culab
