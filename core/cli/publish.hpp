// Writing a report's folder, and the last lines on the terminal.
#pragma once

#include "base/files.hpp"
#include "cli/commands.hpp"
#include "report/report.hpp"

namespace culab::cli {

/// --out, or else a new folder reports/<stem>-<time>.
os::Path choose_folder(const Options& options, const std::string& stem);

/// Replaces all of an earlier report there, and nobody else's files.
void write_report(const os::Path& folder, const Files& files);
void say_where_report_is(const os::Path& folder);

/// Analyses the run, then writes results.json and the report.
void publish(Run& run, const os::Path& folder);

/// Says the answers, the totals and the report's path, and gives the exit code that they call for.
/// `passed_through` tells that a program's output has been shown already.
ExitCode summarise(const Run& run, const os::Path& folder, bool strict,
                   bool passed_through = false);

}  // namespace culab::cli
