// trace.json. Perfetto drops or misdraws a span that only partly overlaps another on its track.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/json.hpp"
#include "report/report.hpp"

namespace culab {
namespace {

using OpenEnds =
    std::vector<double>;  // Of the spans that are under way on a track, innermost last.

/// The file has whole nanoseconds, and spans must nest as they are written.
TimelineSpan in_whole_nanoseconds(TimelineSpan span) {
  span.start = std::round(span.start * 1e9) / 1e9;
  span.end = std::round(span.end * 1e9) / 1e9;
  return span;
}

/// On the first track where it nests, or else on a new one. Spans must come in order of their
/// starts.
std::size_t place_on_track(const TimelineSpan& span, std::vector<OpenEnds>& tracks) {
  for (std::size_t track = 0;; ++track) {
    OpenEnds& open = track < tracks.size() ? tracks[track] : tracks.emplace_back();
    while (!open.empty() && open.back() <= span.start) open.pop_back();
    if (!open.empty() && open.back() < span.end) continue;
    open.push_back(span.end);
    return track;
  }
}

/// Each lane is followed by as many more as its overlapping spans need.
Timeline with_nested_spans(const Timeline& timeline) {
  std::vector<std::vector<TimelineSpan>> lanes(timeline.lanes.size());
  for (const TimelineSpan& span : timeline.spans)
    lanes[span.lane].push_back(in_whole_nanoseconds(span));

  Timeline nested{.names = timeline.names};
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    // Of two that start together, the outer one must be written first.
    std::ranges::stable_sort(
        lanes[lane], {}, [](const TimelineSpan& span) { return std::pair(span.start, -span.end); });
    std::vector<OpenEnds> tracks;
    for (TimelineSpan& span : lanes[lane]) {
      span.lane = nested.lanes.size() + place_on_track(span, tracks);
      nested.spans.push_back(span);
    }
    nested.lanes.push_back(timeline.lanes[lane]);
    for (std::size_t track = 1; track < tracks.size(); ++track)
      nested.lanes.push_back(fmt::format("{} (overlap {})", timeline.lanes[lane], track));
  }
  return nested;
}

}  // namespace

std::string render_trace_events(const Run& run) {
  // Only what the file needs, so that a large run is not in memory twice.
  Run timelines;
  timelines.experiments = run.experiments;
  for (const Result& result : run.results) {
    if (!result.program || !result.program->trace) continue;
    Result& row = timelines.results.emplace_back();
    row.experiment = result.experiment;
    row.variant = result.variant;
    row.params = result.params;
    row.program = Observed{
        .trace = ProgramTrace{.timeline = with_nested_spans(result.program->trace->timeline)}};
  }
  return format_trace_events(timelines);
}

}  // namespace culab
