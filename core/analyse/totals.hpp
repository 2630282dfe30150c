// How many rows have each status, and how many expectations held.
#pragma once

#include <array>

#include "model/run.hpp"

namespace culab {

struct Totals {
  std::array<std::size_t, names_of(Status{}).size()> statuses{};
  std::array<std::size_t, names_of(Fulfilment{}).size()> verdicts{};
  std::size_t unexpected_failures = 0;

  [[nodiscard]] std::size_t of(Status status) const {
    return statuses.at(static_cast<std::size_t>(status));
  }
  [[nodiscard]] std::size_t of(Fulfilment verdict) const {
    return verdicts.at(static_cast<std::size_t>(verdict));
  }
  [[nodiscard]] bool failed() const {
    return unexpected_failures > 0 || of(Fulfilment::failed) > 0;
  }
  [[nodiscard]] bool any_ran() const;
};

/// Of one experiment or, without a name, of all.
Totals totals_of(const Run& run, std::string_view experiment = {});

/// "12 ok, 3 wrong (as expected), 2 skipped".
std::string describe_statuses(const Totals& totals);

/// "2 expectations held, 1 not checked". Empty if there are none.
std::string describe_verdicts(const Totals& totals);

}  // namespace culab
