// Who may write to an output folder.
#pragma once

#include <cstdint>

#include "base/files.hpp"
#include "base/names.hpp"

namespace culab {

constexpr const char* results_file = "results.json";
constexpr const char* journal_file = "journal.jsonl";

/// With all that each program printed.
constexpr const char* output_folder = "culab-output";

/// The files that a report can have, besides its charts.
constexpr auto report_files =
    words("report.md", "report.html", "results.csv", "trials.csv", "trace.json", "comparison.json");

/// Where culab keeps its file of that name: as "results.csv" or, if somebody else's file has taken
/// that name, as "results.culab.csv".
os::Path own_file(const os::Path& folder, std::string_view name);

/// Removes the shards of an earlier run. Throws UsageError if that folder holds anything else.
void remove_shards(const os::Path& folder);

/// What to do with a folder that holds files which would be replaced.
enum class Reuse : std::uint8_t { refuse, force, resume };

/// Makes the folder and holds it against other runs. Throws UsageError if it cannot, or if files
/// would be replaced that `reuse` does not give up.
os::Descriptor claim_folder(const os::Path& folder, Reuse reuse);

/// The same, for a report that comes without results and so must not stand beside other ones.
os::Descriptor claim_report_folder(const os::Path& folder, bool force);

}  // namespace culab
