#include "store/folder.hpp"

#include <fmt/format.h>

#include "base/error.hpp"

namespace culab {

bool holds_run(const os::Path& folder) {
  return exists(folder / results_file) || exists(folder / journal_file);
}

os::Descriptor claim_folder(const os::Path& folder, Reuse reuse) {
  std::optional<os::Descriptor> lock;
  try {
    create_directories(folder);
    lock = os::try_lock_file(folder / ".lock");
  } catch (const std::system_error& error) {
    throw UsageError(fmt::format("cannot write to {}: {}. Choose another folder with --out",
                                 folder.string(), error.code().message()));
  }
  if (!lock)
    throw UsageError(fmt::format(
        "another culab is writing to {}. Wait for it, or choose another --out", folder.string()));
  if (reuse == Reuse::force || (reuse == Reuse::resume && holds_run(folder)))
    return std::move(*lock);

  for (const char* name :
       {results_file, journal_file, "report.md", "report.html", "comparison.json", "results.csv",
        "trials.csv", "trace.json", "shards"}) {
    if (!exists(folder / name)) continue;
    throw UsageError(fmt::format(
        "{} is there already. Choose another --out, or replace it with --force{}",
        (folder / name).string(),
        exists(folder / journal_file) ? ". 'culab run --resume' finishes the run there" : ""));
  }
  return std::move(*lock);
}

os::Descriptor claim_report_folder(const os::Path& folder, bool force) {
  if (holds_run(folder))
    throw UsageError(fmt::format(
        "{} holds the results of a run, which this report is not of. Choose another --out",
        folder.string()));
  return claim_folder(folder, force ? Reuse::force : Reuse::refuse);
}

}  // namespace culab
