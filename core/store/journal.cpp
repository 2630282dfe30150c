#include "store/journal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <utility>

#include "base/error.hpp"
#include "config/stored.hpp"
#include "model/json.hpp"

namespace culab {
namespace {

JournalEntry parse_entry(const std::string& line, std::size_t number, const Run& run) {
  try {
    return parse_journal_entry(line, run.upgraded_from > 0 ? run.upgraded_from : run.format);
  } catch (const UsageError&) {
    throw UsageError(fmt::format(
        "line {} cannot be read; delete that line, and --resume measures its case again", number));
  }
}

void require_same_question(const Run& earlier, const Run& now, const os::Path& folder) {
  const auto refuse = [&](const std::string& what) {
    throw UsageError(
        fmt::format("cannot resume {}: {} has changed since it began. Use another --out, or "
                    "--force to start again",
                    folder.string(), what));
  };
  if (!config::ask_the_same(earlier, now) || earlier.experiments.size() != now.experiments.size())
    refuse("the config, or a flag such as --set or --only,");
  if (earlier.upgraded_from > 0) refuse("the release of culab");
  if (earlier.shard != now.shard) refuse("--shard");
  for (std::size_t i = 0; i < now.experiments.size(); ++i) {
    const SubjectInfo& plugin = now.experiments[i].subject;
    if (earlier.experiments[i].subject.build.digest != plugin.build.digest)
      refuse(fmt::format("the {} '{}'", plugin.kind, plugin.name));
    const Strings files = find_changed_files(earlier.experiments[i], now.experiments[i]);
    if (!files.empty()) refuse(files[0]);
  }
}

void take_wording(Run& earlier, const Run& now) {
  earlier.title = now.title;
  earlier.description = now.description;
  earlier.config = now.config;
  if (!now.source.empty()) earlier.source = now.source;
  for (std::size_t i = 0; i < now.experiments.size(); ++i) {
    earlier.experiments[i].question = now.experiments[i].question;
    earlier.experiments[i].charts = now.experiments[i].charts;
  }
}

/// A finished row holds the trials of its case from then on.
void add_result(Run& run, Result result) {
  if (result.tuning && !result.postponed) {
    std::erase_if(run.open_trials, [&](const OpenTrial& open) {
      return open.case_index == result.case_index && open.experiment == result.experiment;
    });
  }
  run.results.push_back(std::move(result));
}

Run read_journal(std::istream& stream) {
  std::string line;
  const auto read_whole_line = [&] { return std::getline(stream, line) && !stream.eof(); };
  if (!read_whole_line()) throw UsageError("it has no first line");
  Run run = parse_results(line);
  for (std::size_t number = 2; read_whole_line(); ++number) {
    JournalEntry entry = parse_entry(line, number, run);
    if (entry.card) add_card(run.machine, *entry.card);
    if (entry.trial) run.open_trials.push_back(std::move(*entry.trial));
    if (entry.result) add_result(run, std::move(*entry.result));
  }
  check_consistency(run);
  run.partial = true;
  return run;
}

Run load(const os::Path& file, const OnResult& on_result = {}) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream)
    throw std::system_error(errno, std::generic_category(), "cannot read " + file.string());
  try {
    return file.filename() == journal_file ? read_journal(stream) : read_results(stream, on_result);
  } catch (const UsageError& error) {
    throw UsageError(
        fmt::format("{} is damaged or not for this culab: {}. Use an intact copy, or run again",
                    file.string(), error.what()));
  }
}

}  // namespace

Run parse_journal(std::string_view text) {
  std::istringstream stream{std::string(text)};
  return read_journal(stream);
}

Run load_results(const os::Path& path, const OnResult& on_result) {
  if (is_regular_file(path) && path.extension() != ".md" && path.extension() != ".csv")
    return load(path, on_result);
  // The last is damaged or somebody else's, and reading it says so.
  for (const os::Path& file :
       {own_file(path, results_file), path / journal_file, path / results_file}) {
    if (exists(file)) return load(file, on_result);
  }
  throw UsageError(
      fmt::format("there are no results at {}; give a folder that 'culab run' wrote, or its {}",
                  path.string(), results_file));
}

Run load_latest(const os::Path& path, const OnResult& on_result) {
  const os::Path journal =
      (path.filename() == results_file ? path.parent_path() : path) / journal_file;
  std::error_code no_folder;
  if (!exists(journal, no_folder)) return load_results(path, on_result);
  Run run = load(journal);
  if (run.results.empty()) run = load_results(path, on_result);
  run.partial = true;
  return run;
}

std::optional<Run> load_progress(const os::Path& folder) {
  for (const os::Path& file : {folder / journal_file, own_file(folder, results_file)}) {
    if (exists(file)) return load(file);
  }
  return std::nullopt;
}

Journal::Journal(const os::Path& folder, Run fresh, Reuse reuse, Privacy privacy)
    : path_(folder / journal_file),
      lock_(claim_folder(folder, reuse)),
      privacy_(std::move(privacy)),
      run_(std::move(fresh)) {
  if (auto earlier = reuse == Reuse::resume ? load_progress(folder) : std::nullopt) {
    require_same_question(*earlier, run_, folder);
    take_wording(*earlier, run_);
    earlier->concurrent |= run_.concurrent;
    earlier->missing_shards.clear();
    earlier->expectations.clear();
    std::erase_if(earlier->results, [](const Result& result) { return result.postponed; });
    run_ = std::move(*earlier);
  }
  // Written whole, which also drops a line that a kill cut short.
  write_whole();

  // Or the list would be in memory twice whenever it grows.
  std::size_t rows = 0;
  for (const Experiment& experiment : run_.experiments)
    rows += experiment.cases * experiment.variants.size();
  run_.results.reserve(run_.shard.share_of(rows));
  syncer_ = std::thread([this] { keep_synced(); });
}

Journal::~Journal() {
  std::unique_lock lock(mutex_);
  closing_ = true;
  lock.unlock();
  wake_syncer_.notify_one();
  syncer_.join();
}

void Journal::write_whole() const {
  os::write_file_in_pieces(path_, [&](const os::WritePiece& write) { write_journal(run_, write); });
}

/// After `run_` has been added to. A program may have emptied the folder.
void Journal::append(const std::string& lines) {
  if (!exists(path_)) return write_whole();
  os::append_file(path_, lines);
  unsynced_ = true;
}

/// A sync for each case would take longer than most cases do.
void Journal::keep_synced() {
  std::unique_lock lock(mutex_);
  while (!wake_syncer_.wait_for(lock, std::chrono::seconds(1), [&] { return closing_; })) {
    if (!std::exchange(unsynced_, false)) continue;
    lock.unlock();
    os::sync_file(path_);
    lock.lock();
  }
}

std::string Journal::keep_output(const std::string& name, std::string text) const {
  privacy_.hide(text);
  const os::Path file = os::Path(output_folder) / name;
  os::write_file(path_.parent_path() / file, text, os::Durability::none);
  return file;
}

void Journal::add(const Card& card) {
  const std::lock_guard lock(mutex_);
  add_card(run_.machine, card);
  append(to_json_line(JournalEntry{.card = card}));
}

void Journal::add(std::vector<Result> results) {
  std::string lines;
  for (Result& result : results) {
    privacy_.hide(result);
    lines += to_json_line(JournalEntry{.result = result});
  }
  const std::lock_guard lock(mutex_);
  for (Result& result : results) add_result(run_, std::move(result));
  append(lines);
}

void Journal::add(OpenTrial trial) {
  privacy_.hide(trial.trial.message);
  const std::string line = to_json_line(JournalEntry{.trial = trial});
  const std::lock_guard lock(mutex_);
  run_.open_trials.push_back(std::move(trial));
  append(line);
}

std::vector<Trial> Journal::trials_of(const std::string& experiment, std::size_t case_index) {
  const std::lock_guard lock(mutex_);
  std::vector<Trial> trials;
  for (const OpenTrial& open : run_.open_trials) {
    if (open.case_index == case_index && open.experiment == experiment)
      trials.push_back(open.trial);
  }
  return trials;
}

void Journal::discard() const {
  std::filesystem::remove(path_);
}

}  // namespace culab
