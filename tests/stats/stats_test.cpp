#include <cmath>
#include <random>

#include "stats/sampler.hpp"
#include "stats/tick.hpp"
#include "support/test.hpp"

using namespace culab;

namespace {

/// A clock that moves only as sources run, and the order in which they did.
struct Script {
  double time = 0;
  std::string order;

  SampleSource source(char name, std::function<std::optional<double>()> draw, double tick = 0) {
    return {[this, name, draw = std::move(draw)] {
              const auto seconds = draw();
              time += seconds.value_or(0) + 100e-6;
              order += name;
              return seconds;
            },
            tick};
  }

  std::vector<Sampled> run(const std::vector<SampleSource>& sources, const Measure& measure = {}) {
    std::vector<Sampled> all;
    for (const auto& outcome : sample_in_turn(sources, measure, [this] { return time; }))
      all.push_back(outcome.value_or(Sampled{}));
    return all;
  }
};

/// The share of runs whose interval holds the truth.
double coverage(double truth, double tick, const std::function<double(std::mt19937_64&)>& draw) {
  std::mt19937_64 random(4);
  constexpr int runs = 1000;
  int covered = 0;
  for (int i = 0; i < runs; ++i) {
    Script script;
    const Interval found =
        script.run({script.source('a', [&] { return draw(random); }, tick)})[0].estimate.interval;
    covered += found.low <= truth && truth <= found.high ? 1 : 0;
  }
  return static_cast<double>(covered) / runs;
}

}  // namespace

TEST_CASE("intervals cover the truth about 95 times in 100") {
  std::normal_distribution<double> normal;
  std::uniform_real_distribution<double> uniform;
  const double noisy =
      coverage(1e-4, 0, [&](auto& random) { return 1e-4 * (1 + 0.03 * normal(random)); });
  const double spiky = coverage(1e-4, 0, [&](auto& random) {
    return 1e-4 * (uniform(random) < 0.03 ? 5 : 1 + 0.02 * normal(random));
  });
  const double coarse = coverage(0.91e-6, 32e-9, [&](auto& random) {
    return std::floor(0.91e-6 / 32e-9 + uniform(random)) * 32e-9;
  });
  for (const double share : {noisy, spiky, coarse}) {
    CHECK(share >= 0.92);
    CHECK(share <= 0.98);
  }
}

TEST_CASE("a timer's tick is found and its intervals then cover the truth") {
  std::mt19937_64 random(8);
  std::uniform_real_distribution<double> phase(0, 1);
  for (const double tick : {32e-9, 1024e-9, 2048e-9}) {
    const auto read = [&](double seconds) {
      return std::floor(seconds / tick + phase(random)) * tick;
    };
    std::vector<double> spins;
    for (int i = 1; i <= 32; ++i) spins.push_back(read(2.5e-6 + 4e-9 * i * i) + 1e-9 * (i % 2));
    const double found = find_tick(spins);
    CHECK(std::abs(found / tick - 1) < 0.01);

    int covered = 0;
    const double truth = 5.1 * tick;  // One reading in ten is a tick longer.
    for (int trial = 0; trial < 200; ++trial) {
      std::vector<double> samples(300);
      for (double& sample : samples) sample = read(truth);
      const Interval interval = estimate(samples, found).interval;
      covered += interval.low <= truth && truth <= interval.high ? 1 : 0;
    }
    CHECK(covered >= 184);
  }
}

TEST_CASE("an interval over processes covers their spread") {
  std::mt19937_64 random(5);
  std::normal_distribution<double> between(1, 0.02);
  int covered = 0;
  for (int i = 0; i < 2000; ++i) {
    std::vector<Interval> processes(4);
    for (Interval& one : processes) one.low = one.high = one.estimate = between(random);
    const Interval all = combine(processes);
    covered += all.low <= 1 && 1 <= all.high ? 1 : 0;
  }
  CHECK(std::abs(covered / 2000.0 - 0.95) < 0.02);
}

TEST_CASE("outliers are counted and a steady timer still has an interval") {
  std::vector<double> samples(40, 1e-6);
  samples[7] = 1e-3;
  samples[9] += 32e-9;
  const Estimate found = estimate(samples, 32e-9);
  CHECK(found.outliers == 1);
  CHECK(std::abs(found.interval.estimate - (1e-6 + 32e-9 / 39)) < 1e-15);
  CHECK(relative_error(estimate(std::vector(40, 1e-6), 32e-9).interval) > 0);
}

TEST_CASE("sampling in turn cancels drift in a ratio") {
  Script script;
  const auto drifting = [&](double seconds) {
    return [&, seconds] { return seconds * (1 + script.time); };
  };
  const auto both =
      script.run({script.source('a', drifting(2e-4)), script.source('b', drifting(1e-4))},
                 {.precision = 1e-6, .max_time = 0.2});
  CHECK_CONTAINS(script.order, "ba");
  CHECK_FALSE(both[0].converged);
  CHECK(std::abs(ratio(both[0].estimate.interval, both[1].estimate.interval).estimate - 2) < 0.04);
}

TEST_CASE("warm-up is not in the time and sampling stops at the asked precision") {
  Script script;
  const Sampled found =
      script.run({script.source('a', [&] { return script.order.size() < 3 ? 1.01e-4 : 1e-4; })})[0];
  CHECK(std::abs(found.estimate.interval.estimate - 1e-4) < 1e-15);
  CHECK(found.converged);
  CHECK(script.time < 0.05);
}

TEST_CASE("a slow source is timed twice and a failed one drops out") {
  Script script;
  const auto all = script.run(
      {script.source('a', [] { return 5.0; }), script.source('c', [] { return std::nullopt; })});
  CHECK(script.order == "aca");
  CHECK(all[0].samples == 2);
  CHECK(all[1].samples == 0);
}
