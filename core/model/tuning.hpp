// The search for a variant's fastest values: what was asked, and what was found.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "model/interval.hpp"
#include "model/value.hpp"

namespace culab {

constexpr std::size_t most_tries = 100'000;

/// What `tune` asks of each case.
struct Tune {
  std::string variant;
  Strings over;  // Names of parameters.
  Strings where;
  std::size_t tries = 500;
  double seconds = 0;  // 0 if the budget is not a time.
  std::uint64_t seed = 0;
};

CULAB_NAMED_ENUM(TrialEnd, timed,
                 dropped,  // Right, but so far behind that two runs were enough.
                 not_compiled, not_launched, wrong, crashed, timeout, error, skipped);

constexpr bool passed(TrialEnd end) {
  return end == TrialEnd::timed || end == TrialEnd::dropped;
}

/// One candidate, verified and timed briefly while others may be compiling.
struct Trial {
  Params values;
  TrialEnd end = TrialEnd::timed;
  double seconds = 0;  // Of one run; 0 unless it passed.
  std::string message;
  double at = 0;  // Seconds into the search.
};

/// A candidate as it ran in the race, on a quiet machine.
struct Finalist {
  Params values;
  Interval seconds;
};

struct Tuning {
  std::size_t candidates = 0;  // The combinations that pass `where`; 0 if too many to count.
  std::vector<Trial> trials;
  std::vector<Finalist> finalists;  // The fastest first, which is the winner.
  std::optional<Interval> untuned;  // The case's own values in that race.
  std::string no_gain;              // Why they have no time to compare: "crashed".
};

/// A trial of a case that has no row yet.
struct OpenTrial {
  std::string experiment;
  std::size_t case_index = 0;
  Trial trial;
};

/// Those that passed, the fastest first.
std::vector<const Trial*> ranked(const std::vector<Trial>& trials);

/// "3 did not compile and 1 was wrong", or nothing if all passed.
std::string describe_failures(const std::vector<Trial>& trials);

/// "did not compile".
std::string_view verb_for(TrialEnd end, std::size_t count);

}  // namespace culab
