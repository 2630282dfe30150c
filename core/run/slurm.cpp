#include "run/slurm.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <thread>

#include "base/error.hpp"
#include "base/process.hpp"
#include "base/signals.hpp"
#include "base/system.hpp"

namespace culab {
namespace {

constexpr double longest_pause = 15, longest_silence = 600, cancel_patience = 1;

os::Path shard_folder(const JobArray& array, std::size_t index) {
  return array.folder / "shards" / std::to_string(index);
}

/// NFS remembers for up to a minute that a name was absent, or present, but opening a folder makes
/// it ask the server. So what the nodes write is looked for in listings, and never by name.
std::set<std::string> list_afresh(const os::Path& folder) {
  std::set<std::string> names;
  std::error_code no_folder;
  for (const auto& entry : std::filesystem::directory_iterator(folder, no_folder))
    names.insert(entry.path().filename());
  return names;
}

/// A finished run has written its results and dropped its journal.
std::vector<std::size_t> unfinished_shards(const JobArray& array) {
  const std::set<std::string> begun = list_afresh(array.folder / "shards");
  std::vector<std::size_t> unfinished;
  for (std::size_t index = 1; index <= array.settings.shards; ++index) {
    const std::set<std::string> files = begun.contains(std::to_string(index))
                                            ? list_afresh(shard_folder(array, index))
                                            : std::set<std::string>{};
    if (!files.contains(results_file) || files.contains(journal_file)) unfinished.push_back(index);
  }
  return unfinished;
}

/// Of Slurm's settings, only this one may not change when a run is resumed.
void require_same_count(const JobArray& array) {
  std::error_code no_shards;
  for (const auto& entry :
       std::filesystem::directory_iterator(array.folder / "shards", no_shards)) {
    const auto begun = entry.is_directory() ? load_progress(entry.path()) : std::nullopt;
    if (!begun) continue;
    if (begun->shard.count == array.settings.shards) return;
    throw UsageError(fmt::format("cannot resume {}: it began with {}; put that back in 'slurm'",
                                 array.folder.string(), count_of(begun->shard.count, "shard")));
  }
}

/// Always with --resume, so that a task which Slurm requeues goes on where it was.
std::string task_script(const JobArray& array) {
  Strings words{shell_word((os::installation() / "bin/culab").string()), "run"};
  for (const std::string& argument : array.arguments) words.push_back(shell_word(argument));
  return fmt::format(
      "#!/bin/sh\nexec {} --resume --shard \"$SLURM_ARRAY_TASK_ID/{}\" --out "
      "{}/\"$SLURM_ARRAY_TASK_ID\"\n",
      join(words, " "), array.settings.shards, shell_word((array.folder / "shards").string()));
}

std::string explain_refusal(const JobArray& array, const std::string& printed) {
  if (!contains(printed, "Invalid job array specification"))
    return "sbatch refused the job; check the config's 'slurm' block.\n" + printed;
  return fmt::format(
      "sbatch refused an array of {} shards. Set 'shards' below this cluster's MaxArraySize, which "
      "'scontrol show config' prints; most clusters allow 1,000 shards.\n{}",
      array.settings.shards, printed);
}

/// Gives "ID", or "ID;CLUSTER" if the job went to another cluster.
std::string submit(const JobArray& array, const std::vector<std::size_t>& shards) {
  if (!os::find_program("sbatch"))
    throw UsageError(
        "--slurm needs sbatch, which is not on PATH; run it on the cluster's login node");
  // The script holds the values of --set, which may be secret. Slurm keeps a copy of its own.
  const os::TemporaryFolder scratch;
  const os::Path script = scratch.path() / "task.sh", shards_folder = array.folder / "shards";
  os::write_file(script, task_script(array));
  create_directories(shards_folder);

  std::string logs;
  for (const char letter : shards_folder.string()) logs.append(letter == '%' ? 2 : 1, letter);
  Strings command = concat({"sbatch", "--job-name=culab"}, array.settings.options);
  command.insert(command.end(), {"--parsable", "--array=" + format_ranges(shards),
                                 "--open-mode=append", "--output=" + logs + "/%a.log", script});

  // Not to be interrupted: a job whose id was never heard could not be cancelled.
  const os::Completed sbatch = os::run({command}, os::Patience::to_the_end);
  const std::string job = trimmed(sbatch.out);
  if (!sbatch.exit.ok() || job.empty())
    throw UsageError(explain_refusal(array, trimmed(sbatch.err)));
  return job;
}

/// A command of Slurm's, whose last argument gets the job's id. It is kept from the filters that
/// users set in their environment, which could hide the job.
os::Command about(const std::string& job, Strings arguments, const std::string& filters) {
  const Strings parts = split(job, ';');
  if (parts.size() > 1) arguments.insert(arguments.begin() + 1, "--clusters=" + parts[1]);
  arguments.back() += parts.empty() ? "" : parts[0];
  return {.arguments = arguments, .without = filters};
}

/// The state of each task that Slurm still has. Nothing if it did not answer.
std::optional<Strings> task_states(const std::string& job, os::Patience patience = {}) {
  const os::Completed squeue = os::run(
      about(job, {"squeue", "--noheader", "--all", "--array", "--format=%T", "--jobs="}, "SQUEUE_"),
      patience);
  if (!squeue.exit.ok())
    return contains(squeue.err, "Invalid job id") ? std::optional(Strings{}) : std::nullopt;
  Strings states = split(squeue.out, '\n');
  std::erase_if(
      states, [](const std::string& line) { return line.empty() || line.starts_with("CLUSTER:"); });
  return states;
}

void pause(double seconds) {
  for (const double end = os::now() + seconds; os::now() < end; os::throw_if_interrupted()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

void wait_for(const JobArray& array, const std::string& job, const ShowProgress& show) {
  const double started = os::now();
  for (double answered = started;;
       pause(std::min(longest_pause, 0.3 + (os::now() - started) / 20))) {
    const auto states = task_states(job);
    if (!states) {
      if (os::now() - answered > longest_silence)
        throw std::runtime_error(fmt::format(
            "squeue does not answer. Job {} may still run; --resume will pick it up", job));
      continue;
    }
    if (states->empty()) return;
    answered = os::now();
    const auto waiting = static_cast<std::size_t>(std::ranges::count(*states, "PENDING"));
    show(fmt::format("Slurm job {}: {} of {} shards finished, {} running, {} waiting", job,
                     array.settings.shards - unfinished_shards(array).size(), array.settings.shards,
                     states->size() - waiting, waiting));
  }
}

void cancel(const std::string& job) {
  os::run(about(job, {"scancel", ""}, "SCANCEL_"), os::Patience::to_the_end);
  const double end = os::now() + cancel_patience;
  while (os::now() < end && task_states(job, os::Patience::to_the_end) != Strings{})
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
}

}  // namespace

void run_array(const JobArray& array, const ShowProgress& show) {
  require_same_count(array);
  const os::Path job_file = array.folder / "shards/job";
  std::string job = exists(job_file) ? os::read_file(job_file) : "";
  try {
    // The job of a submitter that was killed may still be running.
    if (!job.empty()) wait_for(array, job, show);
    if (const auto shards = unfinished_shards(array); !shards.empty()) {
      job = submit(array, shards);
      os::write_file(job_file, job);
      wait_for(array, job, show);
    }
  } catch (const UsageError&) {
    std::error_code holds_shards;
    std::filesystem::remove(array.folder / "shards", holds_shards);
    throw;
  } catch (const os::Interrupted&) {
    cancel(job);
    throw;
  }
  std::filesystem::remove(job_file);
}

Run gather_shards(const JobArray& array, Run empty) {
  // First, since its listings are what lets NFS show the files that are read next.
  const std::vector<std::size_t> unfinished = unfinished_shards(array);
  std::vector<Part> parts;
  empty.results.clear();
  empty.open_trials.clear();
  empty.machine = {};
  empty.partial = true;
  for (std::size_t index = 1; index <= array.settings.shards; ++index) {
    const os::Path folder = shard_folder(array, index);
    empty.shard = {index, array.settings.shards};
    parts.push_back({folder, load_progress(folder).value_or(empty)});
  }
  // The first part gives the plugins' builds, which are the nodes', not the submitter's.
  std::ranges::stable_partition(parts, [](const Part& part) { return !part.run.results.empty(); });
  Run merged = merge(std::move(parts));
  merged.missing_shards = unfinished;
  merged.concurrent |= array.settings.shards > 1;
  return merged;
}

}  // namespace culab
