// Who may write to an output folder.
#pragma once

#include <cstdint>

#include "base/files.hpp"

namespace culab {

constexpr const char* results_file = "results.json";
constexpr const char* journal_file = "journal.jsonl";

/// What to do with a folder that holds files which would be replaced.
enum class Reuse : std::uint8_t { refuse, force, resume };

/// Whether it has a run's results or journal.
bool holds_run(const os::Path& folder);

/// Makes the folder and holds it against other runs. Throws UsageError if it cannot, or if files
/// would be replaced that `reuse` does not give up.
os::Descriptor claim_folder(const os::Path& folder, Reuse reuse);

/// The same, for a report that comes without results and so must not stand beside other ones.
os::Descriptor claim_report_folder(const os::Path& folder, bool force);

}  // namespace culab
