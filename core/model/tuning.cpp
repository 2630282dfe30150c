#include "model/tuning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace culab {

std::vector<const Trial*> ranked(const std::vector<Trial>& trials) {
  std::vector<const Trial*> order;
  for (const Trial& trial : trials) {
    if (passed(trial.end)) order.push_back(&trial);
  }
  std::ranges::stable_sort(order, {}, &Trial::seconds);
  return order;
}

std::string_view verb_for(TrialEnd end, std::size_t count) {
  switch (end) {
    case TrialEnd::timed:
    case TrialEnd::dropped: return "passed";
    case TrialEnd::not_compiled: return "did not compile";
    case TrialEnd::not_launched: return "could not launch";
    case TrialEnd::wrong: return count == 1 ? "was wrong" : "were wrong";
    case TrialEnd::crashed: return "crashed";
    case TrialEnd::timeout: return "hung";
    case TrialEnd::error: return "failed";
    case TrialEnd::skipped: return count == 1 ? "was skipped" : "were skipped";
  }
  return "";
}

std::string describe_failures(const std::vector<Trial>& trials) {
  std::map<TrialEnd, std::size_t> counts;
  for (const Trial& trial : trials) {
    if (!passed(trial.end)) ++counts[trial.end];
  }
  Strings parts;
  for (const auto& [end, count] : counts) {
    parts.push_back(
        fmt::format("{} {}", format_whole(static_cast<std::int64_t>(count)), verb_for(end, count)));
  }
  return listed(parts);
}

}  // namespace culab
