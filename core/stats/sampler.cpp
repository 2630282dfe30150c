#include "stats/sampler.hpp"

#include <algorithm>

namespace culab {
namespace {

constexpr int warm_up_runs = 3;
constexpr double long_run = 0.01;  // Past this, the verifying run was warm-up enough.
constexpr double turn_time = 0.001;
constexpr double least_time = 0.01;
constexpr std::size_t least_samples = 20;
constexpr std::size_t most_samples = 200'000;
constexpr std::size_t least_slow_samples = 2;

/// The samples of one source.
class Tally {
 public:
  Tally(const SampleSource& source, const Measure& measure) : source_(source), measure_(measure) {}

  [[nodiscard]] bool exhausted() const {
    return failed_ || samples_.size() >= most_samples ||
           (spent_ >= measure_.max_time && samples_.size() >= least_slow_samples);
  }

  [[nodiscard]] bool done() const { return settled_ || exhausted(); }

  /// A settled source still takes a sample each round, so that all cover the same stretch of time.
  void take_turn(const std::function<double()>& clock) {
    const double start = clock();
    const double spent_before = spent_;
    while (!exhausted()) {
      record(source_.sample());
      spent_ = spent_before + (clock() - start);
      if (settled_ || spent_ - spent_before >= turn_time) break;
    }
    review();
  }

  [[nodiscard]] std::optional<Sampled> outcome() const {
    if (failed_) return std::nullopt;
    const Estimate result = estimate(samples_, source_.tick);
    return Sampled{result, samples_.size(), samples_.size() > 1 && (settled_ || precise(result))};
  }

 private:
  void record(std::optional<double> seconds) {
    failed_ = !seconds;
    if (!seconds) return;
    const bool counts = ++runs_ > warm_up_runs || *seconds >= std::min(long_run, measure_.max_time);
    if (counts) samples_.push_back(*seconds);
  }

  [[nodiscard]] bool precise(const Estimate& result) const {
    return relative_error(result.interval) <= measure_.precision;
  }

  /// Looks only when the samples have grown by half. Looking at every step would stop on the first
  /// interval that is narrow by luck.
  void review() {
    if (samples_.size() < next_review_ || spent_ < least_time) return;
    settled_ = precise(estimate(samples_, source_.tick));
    next_review_ = samples_.size() * 3 / 2;
  }

  const SampleSource& source_;
  const Measure& measure_;
  std::vector<double> samples_;
  std::size_t next_review_ = least_samples;
  int runs_ = 0;
  double spent_ = 0;
  bool settled_ = false;
  bool failed_ = false;
};

}  // namespace

std::vector<std::optional<Sampled>> sample_in_turn(const std::vector<SampleSource>& sources,
                                                   const Measure& measure,
                                                   const std::function<double()>& clock) {
  std::vector<Tally> tallies;
  for (const SampleSource& source : sources) tallies.emplace_back(source, measure);

  while (!std::ranges::all_of(tallies, &Tally::done)) {
    for (Tally& tally : tallies) tally.take_turn(clock);
  }

  std::vector<std::optional<Sampled>> outcomes;
  for (const Tally& tally : tallies) outcomes.push_back(tally.outcome());
  return outcomes;
}

}  // namespace culab
