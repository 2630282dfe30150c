// Chooses which points to try. It runs nothing, so it can be scored on stored results.
#pragma once

#include <map>

#include "space/surrogate.hpp"

namespace culab {

class Search {
 public:
  /// If `tries` is enough for the whole space, all of it is proposed at once.
  Search(Space space, std::size_t tries, std::uint64_t seed);

  /// How many points the space allows; 0 if that is not known.
  [[nodiscard]] std::size_t count() const { return count_; }

  /// Points that have not been proposed or told, or none when the search is over. Tell the time of
  /// each before asking again. `first` is among them if it is allowed and has not been tried.
  std::vector<Point> next(const std::optional<Point>& first = std::nullopt);

  /// Infinity for a point that failed. One that was not proposed counts as a try too.
  void tell(const Point& point, double seconds);

  /// Makes it propose a few at a time, the promising ones first, even if it may try them all.
  void go_by_promise() { by_promise_ = true; }

 private:
  std::size_t index_of(const Point& point);
  const Point& take(std::size_t index);
  void add_neighbours_of_the_best();
  [[nodiscard]] std::vector<double> scores() const;
  [[nodiscard]] std::vector<std::size_t> untried() const;

  Space space_;
  std::size_t tries_left_, count_ = 0;
  bool by_promise_ = true;
  std::mt19937_64 random_;
  std::vector<Point> points_;
  std::map<Point, std::size_t> indices_;
  std::map<std::size_t, double> seconds_;  // Of all that were taken.
  Surrogate surrogate_;
};

}  // namespace culab
