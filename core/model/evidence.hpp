// All that was seen of one variant in one case. Executors and passes gather it, and it holds no
// opinion: only the judge says what it means.
#pragma once

#include <map>

#include "base/boxed.hpp"
#include "model/diagnosis.hpp"
#include "model/glimpse.hpp"
#include "model/hazard.hpp"
#include "model/incident.hpp"
#include "model/match.hpp"
#include "model/probing.hpp"
#include "model/profile.hpp"
#include "model/timing.hpp"
#include "model/tuning.hpp"

namespace culab {

/// How one buffer was compared, and how near it came. All zero if it had to match exactly.
struct Check {
  std::string buffer;
  double absolute = 0;
  double relative = 0;
  double largest_error = 0;
  double largest_share = 0;  // The most of its allowance that any element used.
  std::string reference;     // The variant that gave the expected values, if one did.
};

struct Table {
  std::string title;
  std::vector<Strings> rows;  // Headings first.
};

struct Series {
  std::string title, x_label, y_label, name;
  std::vector<double> x, y;
};

/// Of a metric that differed between repeats.
struct MetricRange {
  std::string name;
  double least = 0, most = 0;
};

/// A check that was not made, or not to its end.
struct Gap {
  std::string check;      // A word for scripts: "memcheck".
  std::string what;       // That it would have shown: "Accesses out of bounds".
  std::string why;        // In sentences, with the remedy.
  bool optional = false;  // The chosen level does not promise it, so it costs no tick.

  bool operator==(const Gap&) const = default;
};

/// "Accesses out of bounds: no time was left."
inline std::string describe_gap(const Gap& gap) {
  return gap.what + ": " + gap.why;
}

inline Gap counters_gap(std::string why) {
  if (!why.ends_with('.')) why += '.';
  return {"counters", "The counters and hottest lines of its kernels", std::move(why)};
}

struct Evidence {
  std::string variant;
  std::vector<Incident> incidents;
  std::vector<Gap> not_checked;
  bool postponed = false;  // It is unfinished, so a resumed run takes it up again.

  // From the runs that were measured.
  bool output_checked = false;  // Against values or a check that it cannot pass without the work.
  bool reference = false;       // Its output is what the other variants were compared with.
  std::size_t checked_runs = 0;
  std::vector<Check> checks;
  Boxed<Incident> suspicion;  // It counts only if a pass confirms it.
  std::optional<Interval> seconds;
  std::optional<Timing> timing;
  Work work;
  std::map<std::string, double> metrics;  // Analysis adds culab's own.
  std::vector<MetricRange> ranges;
  Strings notes;  // The plugin's, as are the tables and series.
  std::vector<Table> tables;
  std::vector<Series> series;
  std::string output;
  Boxed<Observed> program;

  // From passes, and from a search.
  std::vector<Diagnosis> diagnoses;
  std::vector<Hazard> hazards;
  Strings tried;  // What a pass did without finding a hazard, in sentences.
  Boxed<Match> match;
  Boxed<GpuTimes> gpu_times;
  Boxed<OutputDigests> output_digests;  // Of a program, unless they are unknown or vary.
  Boxed<Probing> probing;
  Boxed<Glimpse> glimpse;         // Only from the job of a probe to its pass.
  std::vector<Profile> profiles;  // The longest kernel first.
  Params tuned;                   // The winner's values, which it ran with in place of the case's.
  Boxed<Tuning> tuning;
};

/// Adds what a pass has returned.
void add_evidence(Evidence& row, const Evidence& more);

/// These give the first that there is, or null.
const Incident* find_incident(const Evidence& evidence, Symptom symptom);
const Gap* find_gap(const Evidence& evidence, std::string_view check);

/// The incident after which it was run no further.
const Incident* find_failure(const Evidence& evidence);

/// One that the chosen level calls for.
const Gap* find_required_gap(const Evidence& evidence);

/// Of the sanitizer, or of any one of its tools, if the chosen level calls for it.
const Gap* find_sanitizer_gap(const Evidence& evidence);

/// Whether the sanitizer has proved it wrong.
bool has_sanitizer_fault(const Evidence& evidence);

/// Whether it faulted the GPU, or wrote out of bounds.
bool has_memory_fault(const Evidence& evidence);

}  // namespace culab
