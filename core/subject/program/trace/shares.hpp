// Where a traced program's time went.
#pragma once

#include <array>

#include "model/observed.hpp"

namespace culab {

constexpr double seconds_between(std::uint64_t start, std::uint64_t end) {
  return end > start ? static_cast<double>(end - start) * 1e-9 : 0;
}

/// Gives each moment of a run to one use, in bounded memory. Stretches may overlap, and come a
/// little out of order. Times are in nanoseconds.
class ShareCounter {
 public:
  explicit ShareCounter(std::uint64_t start) : counted_until_(start) {}

  void add(Use use, std::uint64_t start, std::uint64_t end);

  /// Leaves a stretch out of the run.
  void omit(std::uint64_t start, std::uint64_t end) { omitted_ += seconds_between(start, end); }

  Shares finish(std::uint64_t end);

 private:
  static constexpr std::size_t uses = names_of(Use{}).size();

  struct Edge {
    std::uint64_t time;
    Use use;
    bool opens;
  };

  void count_until(std::uint64_t time);

  std::vector<Edge> edges_;
  std::size_t most_edges_ = 1 << 17;
  std::uint64_t counted_until_, latest_ = 0;
  std::array<int, uses> open_{};
  std::array<double, uses> seconds_{};
  double omitted_ = 0;
};

}  // namespace culab
