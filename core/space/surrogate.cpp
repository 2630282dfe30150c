#include "space/surrogate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace culab {
namespace {

// Any change of a value can move a kernel's time, however near the new value is.
constexpr float cost_of_change = 0.15F, cost_of_distance = 0.3F;
constexpr float noise = 0.02F;

float likeness(const std::vector<float>& left, const std::vector<float>& right) {
  float cost = 0;
  for (std::size_t axis = 0; axis < left.size(); ++axis) {
    const float distance = std::abs(left[axis] - right[axis]);
    if (distance > 0) cost += cost_of_change + cost_of_distance * distance;
  }
  return std::exp(-cost);
}

/// Over as many as the first has.
float dot(const std::vector<float>& first, const std::vector<float>& second) {
  return std::transform_reduce(first.begin(), first.end(), second.begin(), 0.0F);
}

}  // namespace

void Surrogate::catch_up(Entry& entry) const {
  for (std::size_t i = entry.weights.size(); i < observed_.size(); ++i) {
    const float unexplained =
        likeness(entry.place, entries_[observed_[i]].place) - dot(entry.weights, factor_[i]);
    const float weight = unexplained / factor_[i].back();
    entry.weights.push_back(weight);
    entry.variance = std::max(0.0F, entry.variance - weight * weight);
  }
}

void Surrogate::add(const Point& point) {
  Entry& entry = entries_.emplace_back();
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    const std::size_t last = std::max<std::size_t>(1, sizes_[axis] - 1);
    entry.place.push_back(static_cast<float>(point[axis]) / static_cast<float>(last));
  }
  catch_up(entry);
}

void Surrogate::observe(std::size_t index) {
  observed_.push_back(index);
  factor_.emplace_back(entries_[index].weights)
      .push_back(std::sqrt(entries_[index].variance + noise));
  for (Entry& entry : entries_) catch_up(entry);
}

std::vector<float> Surrogate::guess(const std::vector<double>& scores) const {
  std::vector<float> solved, guesses;
  solved.reserve(scores.size());
  for (std::size_t i = 0; i < scores.size(); ++i)
    solved.push_back((static_cast<float>(scores[i]) - dot(solved, factor_[i])) / factor_[i].back());
  guesses.reserve(entries_.size());
  for (const Entry& entry : entries_) guesses.push_back(dot(solved, entry.weights));
  return guesses;
}

float Surrogate::uncertainty(std::size_t index) const {
  return std::sqrt(entries_[index].variance);
}

}  // namespace culab
