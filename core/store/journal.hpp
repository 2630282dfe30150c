// The journal that makes a run safe to kill, and reading what a run left.
#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "model/protocol.hpp"
#include "store/folder.hpp"
#include "store/privacy.hpp"

namespace culab {

/// A last line that was cut short is passed over. Throws UsageError for any other damage.
Run parse_journal(std::string_view text);

/// May drop parts of each result of a results.json, as soon as that is read.
using OnResult = std::function<void(Result&)>;

/// Reads a results.json, or a folder's; or the journal of a run that was killed before it wrote
/// one.
Run load_results(const os::Path& path, const OnResult& on_result = {});

/// The same, unless a journal lies beside the results. Then a later run did not finish: it gives
/// what that has so far or, failing that, the earlier results as unfinished.
Run load_latest(const os::Path& path, const OnResult& on_result = {});

/// The latest that a folder knows, if it knows anything.
std::optional<Run> load_progress(const os::Path& folder);

/// Holds a run in memory, and each addition on disk within a second, without what is private. Safe
/// to use from several threads.
class Journal {
 public:
  /// With `resume`, takes over what the folder has, unless the config or a plugin has changed.
  Journal(const os::Path& folder, Run fresh, Reuse reuse, Privacy privacy = {});
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal();

  void add(const Card& card);
  void add(std::vector<Result> results);
  void add(OpenTrial trial);

  /// Writes what a program printed to a file of that name. Gives its path in the run's folder.
  std::string keep_output(const std::string& name, std::string text) const;

  /// Those that a case has had so far, in this run or in one that it resumes.
  std::vector<Trial> trials_of(const std::string& experiment, std::size_t case_index);

  /// Not while others add.
  Run& run() { return run_; }

  /// Once results.json holds the whole run, the journal is of no more use.
  void discard() const;

 private:
  void write_whole() const;
  void append(const std::string& lines);
  void keep_synced();

  os::Path path_;
  os::Descriptor lock_;
  Privacy privacy_;
  std::mutex mutex_;
  Run run_;
  bool unsynced_ = false, closing_ = false;
  std::condition_variable wake_syncer_;
  std::thread syncer_;
};

}  // namespace culab
