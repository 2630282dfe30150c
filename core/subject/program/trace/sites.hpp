// A traced program's kernels and copies, by line of source.
#pragma once

#include <array>
#include <map>
#include <set>

#include "subject/program/trace/stacks.hpp"

namespace culab {

/// Adds up kernels and copies by the line that asked for them.
class SiteBook {
 public:
  /// One that gives the GPU work. `host_seconds` is what it took, without loading code, and
  /// `block_bytes` the size of the block at whose start a copy begins to write.
  void call(int process, const event::Call& call, double host_seconds, std::uint64_t block_bytes);

  /// A launch by a thread that is capturing a graph. It tells whose kernel that graph will run; or
  /// else the GPU runs it at once, since its stream was not captured.
  void capture(int process, const event::Call& call);

  void work(int process, const event::GpuWork& work);

  /// Sets the sites, the longest first, the totals, and the user's kernels.
  void finish(Texts& texts, ProgramTrace& trace);

 private:
  using Order = std::pair<int, std::uint32_t>;

  struct Request {
    Order order;
    event::TextId stack = 0, kernel = 0, function = 0;
    bool during_capture = false;
    std::size_t direct_before = 0;  // Launches that named their kernel.
  };

  /// Of the calls that copy or fill from one stack.
  struct CopyCalls {
    std::uint64_t first_block_bytes = 0;
    std::size_t launches_at_last = 0, after_launch = 0;
  };

  struct Launches {
    std::size_t count = 0, escaped = 0;
    double host_seconds = 0, gpu_seconds = 0;
    Record longest;
    bool in_graph = false;
    event::TextId function = 0;
    std::size_t direct_before = 0, in_graphs_before = 0;  // Kernels, before the first.
  };

  Request& request_at(Order order);
  void add(const Request& request, const event::GpuWork& work);
  void remember(const Request& request);
  Launches& count_launch(const Request& request);
  void count_graph_kernel(const Request& request, Launches& launches);
  void finish_kernels(Texts& texts, ProgramTrace& trace) const;
  void finish_copies(Texts& texts, ProgramTrace& trace);

  std::vector<Request> requests_{1 << 18};  // The latest, each in the slot that its order gives.
  std::multimap<Order, event::GpuWork> early_;  // Work that was told before its call had returned.
  std::size_t launches_ = 0, direct_ = 0, in_graphs_ = 0;
  std::vector<Launches*> direct_sites_;              // In the order of their first launches.
  std::set<std::array<event::TextId, 3>> captured_;  // Stack, kernel and function.
  std::map<event::TextId, CopyCalls> copy_calls_;
  std::map<std::pair<event::TextId, event::TextId>, Launches> kernels_;  // By stack and name.
  std::map<std::tuple<event::TextId, Direction, bool>, CopySite> copies_;
};

Direction direction_of(const Record& record);

}  // namespace culab
