#include "analyse/totals.hpp"

#include <fmt/format.h>

#include <numeric>

namespace culab {

bool Totals::any_ran() const {
  return std::accumulate(statuses.begin(), statuses.end(), std::size_t{0}) > of(Status::skipped);
}

Totals totals_of(const Run& run, std::string_view experiment) {
  Totals totals;
  for (const Result& result : run.results) {
    if (!experiment.empty() && result.experiment != experiment) continue;
    ++totals.statuses.at(static_cast<std::size_t>(result.status));
    totals.unexpected_failures += is_failure(result.status) && !result.expected ? 1 : 0;
  }
  for (const Judgement& judgement : run.expectations) {
    if (experiment.empty() || judgement.experiment == experiment)
      ++totals.verdicts.at(static_cast<std::size_t>(judgement.verdict));
  }
  return totals;
}

std::string describe_statuses(const Totals& totals) {
  Strings parts;
  for (std::size_t i = 0; i < totals.statuses.size(); ++i) {
    const auto status = static_cast<Status>(i);
    if (totals.of(status) == 0) continue;
    parts.push_back(fmt::format(
        "{} {}{}", format_whole(static_cast<std::int64_t>(totals.of(status))), name_of(status),
        is_failure(status) && totals.unexpected_failures == 0 ? " (as expected)" : ""));
  }
  return parts.empty() ? "no results" : join(parts, ", ");
}

std::string describe_verdicts(const Totals& totals) {
  Strings parts;
  for (const auto& [verdict, word] : {std::pair{Fulfilment::failed, "failed"},
                                      {Fulfilment::held, "held"},
                                      {Fulfilment::not_checked, "not checked"}}) {
    const std::size_t count = totals.of(verdict);
    if (count > 0)
      parts.push_back(fmt::format(
          "{} {}", parts.empty() ? count_of(count, "expectation") : std::to_string(count), word));
  }
  return join(parts, ", ");
}

}  // namespace culab
