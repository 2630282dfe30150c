#include "cli/publish.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analyse/answer.hpp"
#include "analyse/sightings.hpp"
#include "analyse/totals.hpp"
#include "base/system.hpp"
#include "cli/terminal.hpp"
#include "judge/grade.hpp"
#include "judge/judge.hpp"
#include "model/json.hpp"
#include "store/folder.hpp"

namespace culab::cli {
namespace {

namespace fs = std::filesystem;

/// The folder may hold the user's pictures too. Ours are numbered, and our last report shows them.
bool is_our_chart(const std::string& name, const std::string& last_report) {
  return name.find_first_not_of("0123456789") >= 2 && name.ends_with(".svg") &&
         contains(last_report, "](charts/" + name + ")");
}

/// What a terminal would have shown of one run, and the findings as a compiler would put them.
void show_program(const View& view, bool passed_through) {
  if (passed_through) say("");
  if (view.rows.size() == 1 && !passed_through) {
    const Result& result = view.rows[0];
    const std::string printed = result.output + (result.program ? result.program->errors : "");
    for (const std::string& line : split(printed, '\n')) say(line);
    if (!printed.empty()) say("");
  }
  for (const auto& [finding, rows] : distinct_findings(view)) {
    const std::string place = format_place(SourceLine{finding->file, finding->line});
    say(fmt::format("{}: {}: {}", place.empty() ? rows[0]->variant : place,
                    name_of(finding->severity), finding->message));
    if (!finding->source.empty()) say("    " + finding->source);
    if (const std::string advice = advice_for(*finding); !advice.empty()) say("  " + advice);
    say("");
  }
}

/// The first few checks that the chosen level calls for, and that were not made.
void say_gaps(const Run& run) {
  constexpr std::size_t most_gaps_said = 5;
  Strings said;
  for (const Result& row : run.results) {
    for (const Gap& gap : row.not_checked) {
      if (gap.optional || has(said, describe_gap(gap)) || said.size() == most_gaps_said) continue;
      said.push_back(describe_gap(gap));
      say(fmt::format("Not checked for {} in {}: {}", row.variant, row.experiment, said.back()));
    }
  }
}

void say_commands(const Run& run) {
  constexpr std::size_t most_commands_said = 5;
  Strings said;
  for (const Result& row : run.results) {
    for (const Finding& finding : row.findings) {
      if (finding.command.empty() || !finding.accepted.empty() || has(said, finding.command))
        continue;
      if (said.size() == most_commands_said) return say("The report has more such commands.");
      said.push_back(finding.command);
      say(fmt::format("To see {} fail: {}", row.variant, finding.command));
    }
  }
}

/// Why a run that has no failure does not pass --strict; or nothing.
std::string find_doubt(const Run& run) {
  for (const Experiment& experiment : run.experiments) {
    if (const Graded graded = grade_of(run, experiment); !graded.reason.empty())
      return graded.reason;
  }
  return "";
}

/// The files of an earlier run go. So do the names of those that stayed in a shard's folder.
void settle_output_files(Run& run, const os::Path& folder) {
  std::set<os::Path> named;
  for (Result& result : run.results) {
    if (!result.program) continue;
    std::erase_if(result.program->output_files,
                  [&](const std::string& file) { return !exists(folder / file); });
    for (const std::string& file : result.program->output_files) named.insert(folder / file);
  }
  std::error_code none;
  for (const auto& entry : fs::directory_iterator(folder / output_folder, none)) {
    const std::string stream = entry.path().stem().extension();
    if (has({".stdout", ".stderr"}, stream) && !named.contains(entry)) fs::remove(entry);
  }
}

}  // namespace

os::Path choose_folder(const Options& options, const std::string& stem) {
  if (!options.out.empty()) return options.out;
  const std::string first = fmt::format("reports/{}-{}", stem, os::utc_time("%Y%m%d-%H%M%S"));
  std::error_code error;  // Left for claim_folder to explain.
  os::Path folder = first;
  for (int number = 2; !fs::create_directories(folder, error) && !error; ++number)
    folder = fmt::format("{}-{}", first, number);
  return folder;
}

void write_report(const os::Path& folder, const Files& files) {
  const os::Path report = own_file(folder, "report.md");
  const std::string last_report = exists(report) ? os::read_file(report) : "";
  for (const auto& [name, text] : files)
    os::write_file(name.starts_with("charts/") ? folder / name : own_file(folder, name), text);
  for (const std::string_view name : report_files) {
    if (!files.contains(std::string(name))) fs::remove(own_file(folder, name));
  }
  std::error_code no_charts;
  for (const auto& entry : fs::directory_iterator(folder / "charts", no_charts)) {
    const std::string name = entry.path().filename();
    if (is_our_chart(name, last_report) && !files.contains("charts/" + name)) fs::remove(entry);
  }
}

void say_where_report_is(const os::Path& folder) {
  for (const std::string& name :
       concat({results_file}, {report_files.begin(), report_files.end()})) {
    const os::Path own = own_file(folder, name);
    if (own != folder / name && exists(own))
      say(fmt::format("{} is not culab's file and was left alone; culab's is {}.",
                      (folder / name).string(), own.filename().string()));
  }
  say("Report: " + own_file(folder, "report.md").string());
}

void publish(Run& run, const os::Path& folder) {
  judge(run);
  settle_output_files(run, folder);
  os::write_file_in_pieces(own_file(folder, results_file),
                           [&](const os::WritePiece& write) { write_results(run, write); });
  write_report(folder, render_report(run));
}

ExitCode summarise(const Run& run, const os::Path& folder, bool strict, bool passed_through) {
  if (run.experiments.size() == 1 && is_program(run.experiments[0].subject))
    show_program(view_of(run, run.experiments[0]), passed_through);
  const auto as_it_is = [](std::string_view text) { return std::string(text); };
  for (const bool failed : {true, false}) {
    for (const Experiment& experiment : run.experiments) {
      if (totals_of(run, experiment.name).failed() != failed) continue;
      say(fmt::format("{}: {}", experiment.name,
                      answer(run, view_of(run, experiment), {as_it_is, as_it_is})));
    }
  }
  for (const Judgement& judgement : run.expectations) {
    if (judgement.verdict == Fulfilment::failed)
      say(fmt::format("Failed in {}: {} ({})", judgement.experiment, judgement.claim,
                      judgement.evidence));
  }
  say_commands(run);
  say_gaps(run);
  const Totals totals = totals_of(run);
  const std::string verdicts = describe_verdicts(totals);
  say("");
  for (const std::string& caveat : caveats(run)) say(caveat);
  const auto skipped = std::ranges::find(run.results, Status::skipped, &Result::status);
  if (skipped != run.results.end())
    say(fmt::format("Skipped {} in {}{}: {}", skipped->variant, skipped->experiment,
                    totals.of(Status::skipped) > 1 ? ", among others" : "", skipped->message));
  say(describe_statuses(totals) + (verdicts.empty() ? "" : "; " + verdicts));
  const std::string doubt = strict && !totals.failed() ? find_doubt(run) : "";
  if (!doubt.empty()) say("This does not pass --strict: " + doubt);
  say_where_report_is(folder);

  if (totals.failed()) return failure;
  const bool all_skipped = totals.of(Status::skipped) > 0 && !totals.any_ran();
  return all_skipped || !doubt.empty() ? nothing_ran : success;
}

}  // namespace culab::cli
