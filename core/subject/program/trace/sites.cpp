#include "subject/program/trace/sites.hpp"

#include <algorithm>
#include <utility>

#include "subject/program/trace/shares.hpp"
#include "trace/kernel_of.hpp"

namespace culab {
namespace {

constexpr std::size_t most_early = 4096, most_sites = 200;

template <class Site>
std::vector<Site> longest_of(const auto& sites, double Site::* seconds) {
  std::vector<Site> all;
  for (const auto& [key, site] : sites) all.push_back(site);
  std::ranges::stable_sort(all, std::greater{}, seconds);
  all.resize(std::min(all.size(), most_sites));
  return all;
}

}  // namespace

Direction direction_of(const Record& record) {
  if (!record.copy) return Direction::fill;
  if (record.bytes_to_gpu > 0) return Direction::to_gpu;
  return record.bytes_to_host > 0 ? Direction::to_host : Direction::on_gpu;
}

SiteBook::Request& SiteBook::request_at(Order order) {
  constexpr std::size_t stride = 40'503;  // Keeps processes that run in step apart.
  return requests_[(order.first * stride + order.second) % requests_.size()];
}

void SiteBook::remember(const Request& request) {
  request_at(request.order) = request;
  while (const auto early = early_.extract(request.order)) add(request, early.mapped());
}

SiteBook::Launches& SiteBook::count_launch(const Request& request) {
  Launches& launches = kernels_[{request.stack, request.kernel}];
  if (launches.count++ == 0) {
    launches.function = request.function;
    launches.direct_before = request.direct_before;
    launches.in_graphs_before = in_graphs_;
    direct_sites_.push_back(&launches);
  }
  ++direct_;
  return launches;
}

void SiteBook::call(int process, const event::Call& call, double host_seconds,
                    std::uint64_t block_bytes) {
  const Request request{{process, call.order}, call.stack, call.kernel,
                        call.function,         false,      direct_};
  if (call.action == event::Action::launch) {
    ++launches_;
  } else {
    CopyCalls& calls = copy_calls_.try_emplace(call.stack, CopyCalls{block_bytes}).first->second;
    if (std::exchange(calls.launches_at_last, launches_) < launches_) ++calls.after_launch;
  }
  if (call.kernel != 0) {
    Launches& launches = count_launch(request);
    launches.host_seconds += host_seconds;
    // A kernel that faults or hangs leaves no record.
    if (launches.count == 1) {
      std::ranges::copy(call.grid, launches.longest.grid);
      std::ranges::copy(call.block, launches.longest.block);
    }
  }
  remember(request);
}

void SiteBook::capture(int process, const event::Call& call) {
  captured_.insert({call.stack, call.kernel, call.function});
  remember({{process, call.order}, call.stack, call.kernel, call.function, true, direct_});
}

void SiteBook::work(int process, const event::GpuWork& work) {
  const Order order{process, work.record.order};
  if (const Request& request = request_at(order); request.order == order) return add(request, work);
  early_.emplace(order, work);
  if (early_.size() > most_early)
    add({.direct_before = direct_}, early_.extract(early_.begin()).mapped());
}

void SiteBook::add(const Request& request, const event::GpuWork& work) {
  const Record& record = work.record;
  const double seconds = seconds_between(record.start, record.end);
  if (work.kernel == 0) {
    CopySite& site = copies_[{request.stack, direction_of(record), record.pageable}];
    ++site.count;
    site.bytes += static_cast<double>(record.bytes);
    site.seconds += seconds;
    return;
  }
  if (request.during_capture && !record.graph) {
    ++launches_;
    ++count_launch(request).escaped;
  }
  // The launch of a graph names none of its kernels.
  Launches& launches =
      kernels_[{request.stack, request.kernel != 0 ? request.kernel : work.kernel}];
  if (request.kernel == 0) count_graph_kernel(request, launches);
  launches.in_graph = record.graph;
  launches.gpu_seconds += seconds;
  if (seconds >= seconds_between(launches.longest.start, launches.longest.end))
    launches.longest = record;
}

void SiteBook::count_graph_kernel(const Request& request, Launches& launches) {
  if (launches.count++ == 0) {
    launches.direct_before = request.direct_before;
    launches.in_graphs_before = in_graphs_;
  }
  ++in_graphs_;
  // Its record comes late, after calls that followed its graph.
  for (auto site = direct_sites_.rbegin();
       site != direct_sites_.rend() && (*site)->direct_before >= request.direct_before; ++site)
    ++(*site)->in_graphs_before;
}

void SiteBook::finish(Texts& texts, ProgramTrace& trace) {
  for (const auto& [order, work] : early_) add({.direct_before = direct_}, work);
  trace.launches = launches_;
  finish_kernels(texts, trace);
  finish_copies(texts, trace);
}

void SiteBook::finish_kernels(Texts& texts, ProgramTrace& trace) const {
  std::map<std::string, bool> captured_as_own;
  for (const auto& [stack, kernel, function] : captured_)
    captured_as_own[texts[kernel]] |= texts.stack(stack).launches_own(texts[function]);

  std::map<std::string, OwnKernel> own_kernels;
  std::map<std::tuple<SourceLine, std::string, std::string>, KernelSite> kernels;
  for (const auto& [key, launches] : kernels_) {
    const Stack& stack = texts.stack(key.first);
    const std::string& symbol = texts[key.second];
    const bool own = launches.in_graph && captured_as_own.contains(symbol)
                         ? captured_as_own[symbol]
                         : stack.launches_own(texts[launches.function]);
    const Kernel kernel = kernel_of(launches.longest, symbol.c_str());
    const std::string operation = texts.operator_in(key.first);
    KernelSite& site = kernels[{stack.place, kernel.name, operation}];
    site = {stack.place,
            launches.gpu_seconds >= site.gpu_seconds ? kernel : site.kernel,
            site.own || own,
            site.launches + launches.count,
            site.host_seconds + launches.host_seconds,
            site.gpu_seconds + launches.gpu_seconds,
            symbol,
            operation,
            site.escaped + launches.escaped};
    trace.kernel_runs += launches.count;
    trace.kernel_seconds += launches.gpu_seconds;
    if (!own) continue;
    OwnKernel& all = own_kernels.try_emplace(symbol, OwnKernel{symbol, SIZE_MAX}).first->second;
    all.first = std::min(all.first, launches.direct_before + launches.in_graphs_before);
    all.launches += launches.count;
    all.seconds += launches.gpu_seconds;
    all.uses_shared_memory |= kernel.shared_bytes > 0;
    // A library's readings of a clock are not watched.
    trace.habits.reads_clocks |= stack.caller != Caller::executable;
  }
  trace.kernels = longest_of(kernels, &KernelSite::gpu_seconds);
  for (const auto& [symbol, kernel] : own_kernels) trace.habits.kernels.push_back(kernel);
  std::ranges::stable_sort(trace.habits.kernels, {}, &OwnKernel::first);
}

void SiteBook::finish_copies(Texts& texts, ProgramTrace& trace) {
  std::map<std::tuple<SourceLine, Direction, bool>, CopySite> copies;
  for (const auto& [key, more] : copies_) {
    const auto [id, direction, pageable] = key;
    const Stack& stack = texts.stack(id);
    CopySite& site = copies[{stack.place, direction, pageable}];
    const CopyCalls& calls = copy_calls_[id];
    const bool is_first_upload = site.count == 0 && direction == Direction::to_gpu;
    site = {stack.place,
            stack.own() || is_python(stack.place),
            direction,
            pageable,
            site.count + more.count,
            site.bytes + more.bytes,
            site.seconds + more.seconds,
            is_first_upload ? static_cast<double>(calls.first_block_bytes) : site.block_bytes,
            site.after_launch + calls.after_launch};
    trace.copy_seconds += more.seconds;
  }
  trace.copies = longest_of(copies, &CopySite::seconds);
}

}  // namespace culab
