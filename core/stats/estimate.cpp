#include "stats/estimate.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>
#include <vector>

namespace culab {
namespace {

constexpr std::size_t block_count = 10;

/// Student's 95% half-width for the mean of independent values.
double half_width(std::span<const double> values) {
  if (values.size() < 2) return 0;
  const double centre = mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  const auto count = static_cast<double>(values.size());
  return quantile(boost::math::students_t(count - 1), 0.975) *
         std::sqrt(squares / (count - 1) / count);
}

Interval around(double centre, double half) {
  return {centre, std::max(0.0, centre - half), centre + half};
}

std::vector<double> without_outliers(std::span<const double> samples, double tick) {
  std::vector<double> sorted(samples.begin(), samples.end());
  if (sorted.size() < 5) return sorted;
  std::ranges::sort(sorted);
  const double lower = sorted[sorted.size() / 4], upper = sorted[(sorted.size() * 3 - 1) / 4];
  // On a coarse or very steady timer the quartiles meet, and the next tick is no outlier.
  const double reach = std::max({3 * (upper - lower), 2.5 * tick, 0.02 * lower});
  std::vector<double> kept;
  std::ranges::copy_if(samples, std::back_inserter(kept), [&](double sample) {
    return sample >= lower - reach && sample <= upper + reach;
  });
  return kept;
}

}  // namespace

double mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

Estimate estimate(std::span<const double> samples, double tick) {
  const std::vector<double> kept = without_outliers(samples, tick);

  // Neighbouring samples are alike, so the spread is taken between consecutive blocks.
  const std::size_t blocks = std::min(block_count, kept.size());
  std::vector<double> means;
  for (std::size_t block = 0; block < blocks; ++block) {
    const std::size_t first = block * kept.size() / blocks,
                      end = (block + 1) * kept.size() / blocks;
    means.push_back(mean(std::span(kept).subspan(first, end - first)));
  }

  // Even if n samples all read one tick, up to 3 in n could have read the next.
  const double unseen = std::min(1.0, 3.0 / static_cast<double>(kept.size())) * tick;
  // Ten blocks can agree by luck, and the stopping rule would pick just those moments.
  return {around(mean(kept), std::max({half_width(means), half_width(kept), unseen})),
          samples.size() - kept.size()};
}

Interval combine(std::span<const Interval> processes) {
  std::vector<double> estimates, halves;
  for (const Interval& process : processes) {
    estimates.push_back(process.estimate);
    halves.push_back(process.high - process.estimate);
  }
  const double within = mean(halves) / std::sqrt(static_cast<double>(processes.size()));
  return around(mean(estimates), std::max(half_width(estimates), within));
}

Interval ratio(const Interval& numerator, const Interval& denominator) {
  const double centre = numerator.estimate / denominator.estimate;
  const double factor =
      std::exp(std::hypot(relative_error(numerator), relative_error(denominator)));
  return {centre, centre / factor, centre * factor};
}

double relative_error(const Interval& interval) {
  return interval.estimate > 0 ? (interval.high - interval.estimate) / interval.estimate : 0;
}

}  // namespace culab
