// The combinations among which a search chooses.
#pragma once

#include <functional>
#include <optional>
#include <random>

#include "model/plan.hpp"

namespace culab {

/// For each parameter, the index of its value.
using Point = std::vector<std::size_t>;

struct Space {
  std::vector<std::size_t> sizes;
  std::function<bool(const Point&)> allows;
};

/// Of one case of a tuned step. The step must outlive it.
Space space_of(const Step& step, const Params& params);

Params values_at(const std::vector<TunedParam>& tuned, const Point& point);

/// Nothing if a value is not among its parameter's.
std::optional<Point> point_of(const std::vector<TunedParam>& tuned, const Params& values);

struct Sample {
  std::vector<Point> points;
  std::size_t count = 0;  // Of all that the space allows; 0 if that is not known.
};

/// Allowed points: all, in order, if there are at most `most`, and otherwise a random choice. A
/// space that is too large to walk is only probed, and so may give fewer.
Sample sample(const Space& space, std::size_t most, std::mt19937_64& random);

/// Why the space cannot be searched as asked, with the remedy. Empty if it can.
std::string why_unsearchable(const Space& space, const Tune& tune);

}  // namespace culab
