// A Gaussian process over a list of points: a guess at each one's score, and how unsure that is.
#pragma once

#include "space/space.hpp"

namespace culab {

/// It keeps a Cholesky factor that grows by a row for each observation, so one costs time in
/// proportion to the points and the observations before it.
class Surrogate {
 public:
  explicit Surrogate(std::vector<std::size_t> sizes) : sizes_(std::move(sizes)) {}

  /// Points are known by the order in which they were added.
  void add(const Point& point);

  /// The point's score will be known. That alone makes its neighbours less uncertain.
  void observe(std::size_t index);

  [[nodiscard]] const std::vector<std::size_t>& observed() const { return observed_; }

  /// For every point, from a score for each that is observed. Scores have mean 0 and variance 1.
  [[nodiscard]] std::vector<float> guess(const std::vector<double>& scores) const;

  [[nodiscard]] float uncertainty(std::size_t index) const;

 private:
  struct Entry {
    std::vector<float> place;    // From 0 to 1 along each axis.
    std::vector<float> weights;  // Of each observation.
    float variance = 1;
  };

  void catch_up(Entry& entry) const;

  std::vector<std::size_t> sizes_;
  std::vector<Entry> entries_;
  std::vector<std::size_t> observed_;
  std::vector<std::vector<float>> factor_;
};

}  // namespace culab
