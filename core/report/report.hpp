// From results to the files that people read. Nothing here touches the disk.
#pragma once

#include "analyse/compare.hpp"
#include "report/document.hpp"

namespace culab {

/// report.md, results.csv, charts/*.svg and, for programs, trace.json of a run that has been
/// analysed.
Files render_report(const Run& run);

/// The report, its chart and comparison.json.
Files render_comparison(const Comparison& comparison);

std::string render_csv(const Run& run);

/// A line for each trial. Empty if there were none.
std::string render_trials_csv(const Run& run);

/// The timelines of its programs for Perfetto, on tracks whose spans nest. Empty if it has none.
std::string render_trace_events(const Run& run);

/// What a reader must know before trusting the run.
Strings caveats(const Run& run);

}  // namespace culab
