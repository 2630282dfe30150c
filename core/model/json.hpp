// JSON for the model. Only json.cpp sees the library, which keeps builds quick.
#pragma once

#include <string>
#include <string_view>

namespace culab {

/// One line of strict JSON. NaN and infinity become null; invalid UTF-8 becomes U+FFFD.
template <class T>
std::string to_json_line(const T& value);

/// Throws UsageError if the text is not such a value.
template <class T>
T from_json_text(std::string_view text);

struct Run;

/// The text of results.json, with a line for each result.
std::string format_results(const Run& run);

/// The timelines of its programs in the Trace Event Format, with a process for each row. Empty if
/// it has none.
std::string format_trace_events(const Run& run);

/// Also throws UsageError if the run is of a newer format or does not hold together.
Run parse_results(std::string_view text);

}  // namespace culab
