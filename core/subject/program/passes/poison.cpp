#include <algorithm>

#include "subject/program/passes/passes.hpp"
#include "trace/events.hpp"

namespace culab {

std::vector<Evidence> try_poison(Bench& bench) {
  const Evidence& row = bench.rows[0];
  const auto objects = [](const Diagnosis& diagnosis) {
    return diagnosis.tool == SanitizerTool::initcheck && !diagnosis.complaints.empty();
  };
  if (checked_trace(bench) == nullptr || std::ranges::none_of(row.diagnoses, objects)) return {};
  const auto miss = [&](const std::string& why) -> std::vector<Evidence> {
    return {
        only_gap(row, {"poison", "Whether memory that was never written changes the output", why})};
  };
  constexpr const char* no_time = "no time was left to try. --thorough gives it longer.";
  const Attempt& first = *bench.traced;

  // The suspects are what is in every run without poison, and in none with it. A line must go
  // missing twice, or it may be one that varies seldom. It must then come back, or it may be one
  // that changes slowly, such as the time of day.
  Strings suspects = first.effects();
  for (const bool with_poison : {true, true, false}) {
    Job job = bench.job_for(row, Mode::bare, with_poison ? "poisoned memory" : "without poison");
    if (with_poison) job.environment = {std::string(poison_variable) + "=1"};
    // A fault has been seen, which is worth the whole budget of a long program.
    job.limit = std::min(seconds_left(bench, INFINITY), 2 + 5 * first.seconds);
    if (first.lost || job.limit < first.seconds) return miss(no_time);
    const Attempt attempt = bench.run(job);
    if (!attempt.refusal.empty() || attempt.lost)
      return miss(attempt.lost ? no_time : attempt.refusal);
    const Strings lines = attempt.effects();
    const std::set effects(lines.begin(), lines.end());
    std::erase_if(suspects,
                  [&](const std::string& line) { return effects.contains(line) == with_poison; });
    if (suspects.empty()) return {};
  }
  return {{row.variant, {{Symptom::poison_matters}}}};
}

}  // namespace culab
