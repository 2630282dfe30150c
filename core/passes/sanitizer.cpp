#include "passes/sanitizer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "base/system.hpp"
#include "build/toolkit.hpp"
#include "execute/worker_process.hpp"
#include "passes/source.hpp"

namespace culab {
namespace {

constexpr std::size_t most_log_bytes = std::size_t{4} << 20, most_message_bytes = 300;
constexpr double trial_limit = 30;

/// Older versions refuse the flags of newer ones.
bool takes_flag(const os::Path& tool, std::string_view flag) {
  static std::mutex mutex;
  static std::map<os::Path, std::string> help;
  const std::lock_guard lock(mutex);
  if (!help.contains(tool)) help[tool] = os::run({{tool, "--help"}}).out;
  return contains(help[tool], flag);
}

/// When a million threads make a bad access, the tool takes minutes to count them all.
std::function<bool()> stop_soon_after_fault(const os::Path& log) {
  constexpr double time_between_looks = 0.05, time_to_finish = 0.5;
  return [log, next_look = 0.0, deadline = double{INFINITY}]() mutable {
    if (std::isinf(deadline) && os::now() > next_look) {
      next_look = os::now() + time_between_looks;
      const std::string text = exists(log) ? os::read_file(log, most_log_bytes) : "";
      if (contains(text, "Invalid __") || contains(text, "Uninitialized __"))
        deadline = os::now() + time_to_finish;
    }
    return os::now() > deadline;
  };
}

/// racecheck only warns of a race within a warp, since old code leans on its threads being in step.
/// But that never worked without volatile, as the compiler keeps a sum like this in a register.
bool is_broken_warp_sum(const Complaint& complaint, const os::Path& source) {
  return complaint.kind == FindingKind::race && complaint.doubtful && !complaint.foreign &&
         complaint.what.ends_with(" " + complaint.location) && contains(complaint.source, "+=") &&
         !contains(join(read_source(source), "\n"), "volatile");
}

/// Quotes the first line that says something. The tool's whole help may follow it.
std::string explain_no_start(std::string_view printed) {
  for (const std::string& line : split(printed, '\n')) {
    const std::string text =
        trimmed(line.substr(std::min(line.find_first_not_of('='), line.size())));
    if (!text.empty() && text != "COMPUTE-SANITIZER")
      return fmt::format("compute-sanitizer did not start, and printed \"{}\".",
                         printable(shortened(text, most_message_bytes)));
  }
  return "compute-sanitizer did not start, and printed nothing.";
}

/// The tool then fails the launch, and the code around it may well give up.
bool stops_kernel(const Complaint& complaint) {
  return is_fault(complaint) || (complaint.kind == FindingKind::gpu_fault && !complaint.doubtful);
}

/// Why the tool cannot vouch for the whole run; or nothing.
std::string why_incomplete(const SanitizerRun& run, const Attempt& attempt, const std::string& log,
                           const Diagnosis& diagnosis) {
  if (attempt.lost && attempt.lost->symptom == Symptom::timed_out)
    return fmt::format("It did not finish within {}. {}", format_quantity(run.limit, Unit::seconds),
                       run.remedy);
  const std::string problem = sanitizer_problem(log);
  const auto failed = std::ranges::find_if(attempt.rows, find_failure);
  if (failed == attempt.rows.end() || std::ranges::any_of(diagnosis.complaints, stops_kernel))
    return problem;
  return trimmed(fmt::format("{} It did not {} under the tool. {}", problem,
                             attempt.started.empty() ? "start" : "run to its end",
                             find_failure(*failed)->text));
}

}  // namespace

Strings sanitizer_command(const os::Path& sanitizer, const SanitizerRun& run, bool thorough,
                          const os::Path& folder) {
  const bool leaks = run.tool == SanitizerTool::leaks;
  Strings command{sanitizer,
                  "--log-file",
                  folder / "log",
                  "--report-api-errors=no",
                  "--print-limit=1000",
                  fmt::format("--tool={}", name_of(leaks ? SanitizerTool::memcheck : run.tool))};
  // From CUDA 12.8 the tool names a source without its folder, unless it is told otherwise.
  if (takes_flag(sanitizer, "--strip-paths")) command.emplace_back("--strip-paths=no");
  const std::string filter =
      takes_flag(sanitizer, "--kernel-name") ? "--kernel-name" : "--kernel-regex";
  for (const std::string& symbol : run.kernels)
    command = concat(command, {filter, "kne=" + symbol});
  for (const std::string& part : run.left_out)
    command = concat(command, {filter + "-exclude", "kns=" + part});
  if (leaks) command.emplace_back("--leak-check=full");
  // Without padding, an overrun into the next allocation is a valid access.
  if (run.tool == SanitizerTool::memcheck)
    command.push_back(fmt::format("--padding={}", thorough ? 32 << 20 : 64 << 10));
  return concat(command, run.flags);
}

Gap sanitizer_gap(SanitizerTool tool, const std::string& why) {
  return {std::string(name_of(tool)), what_it_finds(tool),
          trimmed(fmt::format("{} did not complete. {}", name_of(tool), why))};
}

Gap hand_over_gap(const std::string& kernel) {
  return {"hand-over", "Races in shared memory in " + kernel,
          "its threads wait for each other with a memory fence and a flag, which racecheck cannot "
          "follow.",
          true};
}

Sanitized watch_with_sanitizer(Bench& bench, Job job, const SanitizerRun& run) {
  const auto sanitizer = find_sanitizer();
  if (!sanitizer) return {.gap = sanitizer_gap(run.tool, sanitizer_not_found)};
  const os::TemporaryFolder scratch;
  job.mode = Mode::bare;
  job.title = name_of(run.tool);
  job.limit = run.limit;
  job.tool = sanitizer_command(*sanitizer, run, bench.experiment.thorough, scratch.path());
  job.tool_folders = {scratch.path()};
  job.environment = run.environment;
  job.seen_enough = stop_soon_after_fault(scratch.path() / "log");
  const Attempt attempt = bench.run(job);
  if (!attempt.refusal.empty())
    return {
        attempt, {}, Gap{sanitizer_check, "What the remaining check runs find", attempt.refusal}};
  // It gives up before it begins its log if it refuses a flag, for one.
  if (!exists(scratch.path() / "log"))
    return {attempt, {}, sanitizer_gap(run.tool, explain_no_start(attempt.rows.at(0).output))};

  const std::string log = os::read_file(scratch.path() / "log", most_log_bytes);
  Diagnosis diagnosis{run.tool, read_sanitizer_log(log)};
  for (Complaint& complaint : diagnosis.complaints) {
    const os::Path source = os::Path(attempt.folder) / complaint.path;
    const SourceLine place = quote_line(source, line_of(complaint).line);
    complaint.source = place.source;
    complaint.excerpt = place.excerpt;
    if (is_broken_warp_sum(complaint, source)) complaint.doubtful = false;
  }
  const std::string why = why_incomplete(run, attempt, log, diagnosis);
  if (why.empty()) return {attempt, diagnosis};
  // What is left behind by a run that is cut short is no leak.
  std::erase_if(diagnosis.complaints,
                [](const Complaint& complaint) { return complaint.kind == FindingKind::leak; });
  return {attempt, diagnosis, sanitizer_gap(run.tool, why)};
}

Evidence run_sanitizer(Bench& bench, const Evidence& row, const SanitizerRun& run) {
  const Sanitized watched =
      watch_with_sanitizer(bench, job_for_one(bench.job, row.variant, Mode::bare), run);
  Evidence seen{row.variant};
  if (watched.diagnosis) seen.diagnoses = {*watched.diagnosis};
  if (watched.gap) seen.not_checked = {*watched.gap};
  return seen;
}

std::string try_sanitizer(const os::Path& sanitizer, const Strings& environment) {
  const os::TemporaryFolder scratch;
  WorkerProcess worker(
      {concat(sanitizer_command(sanitizer, {}, false, scratch.path()), worker_command({"test"})),
       environment});
  std::string problem;
  try {
    problem = worker.receive(os::now(), trial_limit).probe.value_or(Probe{}).problem;
    worker.let_finish(trial_limit);
  } catch (const WorkerLost& lost) {
    problem = lost.what();
  }
  worker.drain();
  if (!exists(scratch.path() / "log")) return explain_no_start(worker.output.text());
  return trimmed(sanitizer_problem(os::read_file(scratch.path() / "log", most_log_bytes)) + " " +
                 problem);
}

}  // namespace culab
