#include "passes/races.hpp"

#include <fmt/format.h>

#include "build/race_tool.hpp"
#include "model/kernel.hpp"
#include "passes/source.hpp"
#include "races/log.hpp"

namespace culab {
namespace {

constexpr std::size_t most_hazards = 24, most_race_log_bytes = std::size_t{4} << 20;

/// The innermost in the user's sources.
SourceLine place_in(const std::string& frames, const os::Path& folder) {
  for (const std::string& frame : split(frames, races::frame_separator)) {
    const os::Path path = folder / frame.substr(0, frame.rfind(':'));
    const int line = std::atoi(frame.c_str() + frame.rfind(':') + 1);
    if (is_users_source(path)) return quote_line(path, line);
  }
  return {};
}

void add_hazard(RaceLog& log, const Strings& fields, const os::Path& folder) {
  const auto operation = [&](std::size_t first) {
    return Operation{place_in(fields[first + 2], folder), fields[first], fields[first + 1]};
  };
  const Hazard hazard{from_name<HazardKind>(fields[2]).value_or(HazardKind::unknown), operation(4),
                      operation(7), short_kernel_name(fields[1].c_str()), fields[3]};
  const auto is_same = [&](const Hazard& other) {
    return std::tie(other.kind, other.first.place, other.first.what, other.second.place,
                    other.second.what) == std::tie(hazard.kind, hazard.first.place,
                                                   hazard.first.what, hazard.second.place,
                                                   hazard.second.what);
  };
  // A library's own code, such as CUB's, is taken on trust.
  const bool is_users =
      hazard.first.place.line > 0 || hazard.second.place.line > 0 || fields[6].empty();
  if (is_users && log.hazards.size() < most_hazards && std::ranges::none_of(log.hazards, is_same))
    log.hazards.push_back(hazard);
}

std::string why_races_incomplete(const Raced& raced, const Job& job) {
  const Attempt& attempt = raced.attempt;
  if (!attempt.refusal.empty()) return attempt.refusal;
  if (!raced.problem.empty()) return raced.problem;
  if (attempt.lost && attempt.lost->symptom == Symptom::timed_out)
    return fmt::format(
        "the run under culab's race detector did not finish within {}. --thorough gives it longer.",
        format_quantity(job.limit, Unit::seconds));
  const auto failed = std::ranges::find_if(attempt.rows, find_failure);
  if (failed != attempt.rows.end())
    return "the run under culab's race detector ended early. " + find_failure(*failed)->text;
  return raced.started ? "" : "the driver did not load culab's race detector.";
}

}  // namespace

Gap races_gap(std::string why) {
  return {races_check, "Races in global memory", std::move(why)};
}

RaceLog read_race_log(std::string_view text, const os::Path& folder) {
  constexpr std::size_t most_fields = 10;
  RaceLog log;
  for (const std::string& line : split(text, '\n')) {
    Strings fields = split(line, '\t');
    fields.resize(most_fields);
    log.started |= fields[0] == "started";
    if (fields[0] == "problem") log.problem = fields[1];
    if (fields[0] == "watched") log.watched.push_back(fields[1]);
    if (fields[0] == "fenced") log.fenced.push_back(fields[1]);
    if (fields[0] == "hazard") add_hazard(log, fields, folder);
    if (fields[0] != "skipped") continue;
    log.watched.push_back(fields[1]);
    log.skipped.push_back({races_check,
                           "Races in global memory in " + short_kernel_name(fields[1].c_str()),
                           fields[2] + ", and culab's race detector cannot follow that.", true});
  }
  return log;
}

Raced watch_for_races(Bench& bench, Job job, const Strings& symbols, std::size_t first_launches) {
  const RaceTool tool = find_race_tool();
  if (!tool.problem.empty()) return {.gap = races_gap(tool.problem)};
  const os::TemporaryFolder scratch;
  const os::Path& folder = scratch.path();
  create_symlink(tool.patch, folder / "patch");
  create_symlink(tool.nvdisasm, folder / "nvdisasm");
  os::write_file(folder / "kernels", join(symbols, "\n"), os::Durability::none);
  os::write_file(folder / "log", "", os::Durability::none);

  job.title = races_check;
  job.tool_folders = {folder};
  job.environment =
      concat(job.environment, {"CUDA_INJECTION64_PATH=" + tool.library.string(),
                               fmt::format("{}={}", races::folder_variable, folder.string()),
                               fmt::format("{}={}", races::launches_variable,
                                           bench.experiment.thorough ? SIZE_MAX : first_launches)});
  const Attempt attempt = bench.run(job);
  Raced raced{read_race_log(os::read_file(folder / "log", most_race_log_bytes), attempt.folder),
              attempt};
  if (!attempt.refusal.empty()) raced.hazards.clear();
  if (const std::string why = why_races_incomplete(raced, job); !why.empty())
    raced.gap = races_gap(why);
  return raced;
}

}  // namespace culab
