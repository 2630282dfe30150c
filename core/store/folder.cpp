#include "store/folder.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace culab {
namespace {

/// Whether it is there, and has what culab writes under that name.
bool is_own_file(const os::Path& file, std::string_view name) {
  if (!is_regular_file(file)) return false;
  std::string text = os::read_file(file, name == "report.md" ? std::size_t{64} << 20 : 1);
  std::erase_if(text,
                [](char letter) { return letter == ' ' || letter == '\n' || letter == '\r'; });
  if (name == "report.md")
    return contains(text, "##Method") &&
           (contains(text, "##Runitagain") || text.starts_with("#Comparison:"));
  if (name == "report.html")
    return contains(text, "default-src'none';style-src'unsafe-inline';script-src");
  if (name == "trace.json")
    return text.starts_with(R"({"traceEvents":[{"ph":"M","name":"process_name")");
  if (name.ends_with(".csv")) return text.starts_with("experiment,case,variant,");
  return text.starts_with(R"({"format":)") &&
         contains(text, name == results_file ? R"("title":)" : R"("conclusion":)");
}

bool holds_run(const os::Path& folder) {
  return exists(own_file(folder, results_file)) || exists(folder / journal_file);
}

}  // namespace

os::Path own_file(const os::Path& folder, std::string_view name) {
  const os::Path usual = folder / name;
  const os::Path aside = os::Path(usual).replace_extension(".culab" + usual.extension().string());
  const bool taken = exists(symlink_status(usual)) && !is_own_file(usual, name);
  return taken || exists(aside) ? aside : usual;
}

void remove_shards(const os::Path& folder) {
  std::error_code none;
  for (const auto& entry : std::filesystem::directory_iterator(folder / "shards", none)) {
    const os::Path& path = entry.path();
    const bool is_shard = entry.is_directory() ? exists(path / ".lock") || holds_run(path)
                                               : path.extension() == ".log";
    if ((is_shard && all_digits(path.stem().string())) ||
        has({"task.sh", "job"}, path.filename().string()))
      continue;
    throw UsageError(
        fmt::format("{} is not from a run of culab. Choose another --out", path.string()));
  }
  remove_all(folder / "shards");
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

  const Strings of_report(report_files.begin(), report_files.end());
  for (const std::string& name :
       concat(concat({results_file, journal_file}, of_report), {"shards"})) {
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
    throw UsageError(
        fmt::format("{} holds the results of a run, and this report is about other results. Choose "
                    "another --out",
                    folder.string()));
  return claim_folder(folder, force ? Reuse::force : Reuse::refuse);
}

}  // namespace culab
