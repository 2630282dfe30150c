// JSON for the model. Only json.cpp and upgrade.cpp see the library, which keeps builds quick.
#pragma once

#include <functional>
#include <iosfwd>
#include <string>
#include <string_view>

namespace culab {

/// One line of strict JSON. NaN and infinity become null; invalid UTF-8 becomes U+FFFD.
template <class T>
std::string to_json_line(const T& value);

/// Throws UsageError if the text is not such a value.
template <class T>
T from_json_text(std::string_view text);

struct ComparisonJson;
struct JournalEntry;
struct Result;
struct Run;

using TakeText = std::function<void(std::string_view)>;

/// The text of results.json, with a line for each result.
std::string format_results(const Run& run);

/// The same in pieces, so that a large run is never in memory twice.
void write_results(const Run& run, const TakeText& take);

/// The run without its results on one line, and then a JournalEntry for each of those.
void write_journal(const Run& run, const TakeText& take);

std::string format_comparison(const ComparisonJson& comparison);

/// The timelines of its programs in the Trace Event Format, with a process for each row. Empty if
/// it has none.
std::string format_trace_events(const Run& run);

/// Also throws UsageError if the run is of a newer format or does not hold together.
Run parse_results(std::string_view text);

/// The same, a result at a time, from a stream that can seek. `on_result` may drop parts of each.
Run read_results(std::istream& stream, const std::function<void(Result&)>& on_result = {});

/// `format` is that of the journal's first line.
JournalEntry parse_journal_entry(std::string_view line, int format);

}  // namespace culab
