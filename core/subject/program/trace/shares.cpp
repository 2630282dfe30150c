#include "subject/program/trace/shares.hpp"

#include <algorithm>

namespace culab {

void ShareCounter::add(Use use, std::uint64_t start, std::uint64_t end) {
  constexpr std::uint64_t longest_delay = 200'000'000;  // Of the GPU's records, as a rule.
  if (end <= start) return;
  edges_.push_back({start, use, true});
  edges_.push_back({end, use, false});
  latest_ = std::max(latest_, end);
  if (edges_.size() < most_edges_) return;
  count_until(latest_ - std::min(latest_, longest_delay));
  most_edges_ = std::max(most_edges_, 2 * edges_.size());
}

void ShareCounter::count_until(std::uint64_t time) {
  const auto advance = [&](std::uint64_t to) {
    std::size_t use = 0;
    while (use + 1 < uses && open_[use] == 0) ++use;
    seconds_[use] += seconds_between(counted_until_, to);
    counted_until_ = std::max(counted_until_, to);
  };
  const auto later = std::ranges::partition(edges_, [&](Edge edge) { return edge.time <= time; });
  std::ranges::sort(edges_.begin(), later.begin(), {}, &Edge::time);
  for (auto edge = edges_.begin(); edge != later.begin(); ++edge) {
    advance(edge->time);
    open_[static_cast<std::size_t>(edge->use)] += edge->opens ? 1 : -1;
  }
  advance(time);
  edges_.erase(edges_.begin(), later.begin());
}

Shares ShareCounter::finish(std::uint64_t end) {
  count_until(end);
  const auto of = [&](Use use) { return seconds_[static_cast<std::size_t>(use)]; };
  return {.kernels = of(Use::kernels),
          .copies = of(Use::copies),
          .start_up = of(Use::start_up),
          .launching = of(Use::launching),
          .other_calls = of(Use::other_calls),
          .host = std::max(0.0, of(Use::host) - omitted_),
          .imports = of(Use::imports)};
}

}  // namespace culab
