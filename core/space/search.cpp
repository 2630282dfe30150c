#include "space/search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace culab {
namespace {

// How many are proposed at a time, whatever the cores, so that a seed means one search. Fewer,
// while each result still changes the picture.
constexpr std::size_t batch = 16, early_batch = 8, early_tries = 112;
constexpr std::size_t least_pool = 16'000;
constexpr std::size_t most_modelled = 1000;  // Later tries follow what these taught.
constexpr std::size_t leaders = 3, most_neighbours = 16;
constexpr float curiosity = 2.5F;

}  // namespace

Search::Search(Space space, std::size_t tries, std::uint64_t seed)
    : space_(std::move(space)), tries_left_(tries), random_(seed), surrogate_(space_.sizes) {
  const Sample pool = sample(space_, least_pool, random_);
  count_ = pool.count;
  by_promise_ = count_ == 0 || count_ > tries;
  const bool more_are_needed = !by_promise_ && pool.points.size() < count_;
  for (const Point& point : more_are_needed ? sample(space_, count_, random_).points : pool.points)
    index_of(point);
}

std::size_t Search::index_of(const Point& point) {
  const auto [entry, added] = indices_.try_emplace(point, points_.size());
  if (added) {
    points_.push_back(point);
    surrogate_.add(point);
  }
  return entry->second;
}

const Point& Search::take(std::size_t index) {
  if (seconds_.try_emplace(index, INFINITY).second) {
    if (tries_left_ > 0) --tries_left_;
    if (by_promise_ && surrogate_.observed().size() < most_modelled) surrogate_.observe(index);
  }
  return points_[index];
}

void Search::tell(const Point& point, double seconds) {
  const std::size_t index = index_of(point);
  take(index);
  seconds_[index] = seconds;
}

std::vector<std::size_t> Search::untried() const {
  std::vector<std::size_t> indices;
  for (std::size_t index = 0; index < points_.size(); ++index) {
    if (!seconds_.contains(index)) indices.push_back(index);
  }
  return indices;
}

/// By rank, since times span orders of magnitude and failures have none. The logarithm spreads the
/// best, which are the ones to tell apart.
std::vector<double> Search::scores() const {
  std::vector<double> scores;
  for (const std::size_t index : surrogate_.observed()) scores.push_back(seconds_.at(index));
  std::vector<double> sorted = scores;
  std::ranges::sort(sorted);
  for (double& score : scores) {
    const auto [first, last] = std::ranges::equal_range(sorted, score);
    const auto twice_the_rank = (first - sorted.begin()) + (last - sorted.begin()) + 1;
    score = -std::log(static_cast<double>(twice_the_rank));
  }

  const auto count = static_cast<double>(scores.size());
  const double mean = std::reduce(scores.begin(), scores.end()) / count;
  double variance = 0;
  for (const double score : scores) variance += (score - mean) * (score - mean) / count;
  for (double& score : scores) score = variance > 1e-12 ? (score - mean) / std::sqrt(variance) : 0;
  return scores;
}

/// A pool that is only a sample of the space would hardly hold its best point.
void Search::add_neighbours_of_the_best() {
  std::vector<std::pair<double, std::size_t>> order;
  for (const auto& [index, seconds] : seconds_) order.emplace_back(seconds, index);
  std::ranges::sort(order);
  order.resize(std::min(order.size(), leaders));

  for (const auto& [seconds, index] : order) {
    for (std::size_t axis = 0; axis < space_.sizes.size(); ++axis) {
      Point point = points_[index];
      const std::size_t size = space_.sizes[axis], here = point[axis];
      for (std::size_t i = 0; i < std::min(size, most_neighbours); ++i) {
        // Along a long axis: 1, 2, 4 and more steps to either side.
        const std::size_t step = std::size_t{1} << (i / 2);
        const std::size_t aside = i % 2 == 0 ? here + step : here - step;
        point[axis] = size <= most_neighbours ? i : aside;
        if (point[axis] < size && space_.allows(point)) index_of(point);
      }
    }
  }
}

std::vector<Point> Search::next(const std::optional<Point>& first) {
  const bool guessing = by_promise_ && seconds_.size() >= batch;
  if (guessing && count_ != points_.size()) add_neighbours_of_the_best();
  const std::size_t wanted = guessing && seconds_.size() < early_tries ? early_batch : batch;
  const std::vector<float> guesses = guessing ? surrogate_.guess(scores()) : std::vector<float>{};
  const auto promise = [&](std::size_t index) {
    return guesses[index] + curiosity * surrogate_.uncertainty(index);
  };

  std::vector<Point> chosen;
  if (!guessing && first && tries_left_ > 0 && space_.allows(*first) &&
      !seconds_.contains(index_of(*first)))
    chosen.push_back(take(index_of(*first)));

  std::vector<std::size_t> left = untried();
  if (!by_promise_) {
    for (const std::size_t index : left) chosen.push_back(take(index));
    return chosen;
  }
  while (chosen.size() < wanted && tries_left_ > 0 && !left.empty()) {
    const std::size_t index =
        guessing ? std::ranges::max(left, {}, promise) : left[random_() % left.size()];
    chosen.push_back(take(index));
    std::erase(left, index);
  }
  return chosen;
}

}  // namespace culab
