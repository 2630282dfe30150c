// What the first screen says of the whole run: what was checked, and what to do next.

#include <fmt/format.h>

#include "judge/grade.hpp"
#include "report/sections/sections.hpp"

namespace culab {
namespace {

bool ran_tool(const Result& row, SanitizerTool tool) {
  if (row.probing && std::ranges::count(row.probing->tools, tool) > 0) return true;
  return std::ranges::count(row.diagnoses, tool, &Diagnosis::tool) > 0 &&
         find_gap(row, name_of(tool)) == nullptr;
}

bool sought_hazards(const Result& row) {
  return !row.tried.empty() || !row.hazards.empty() ||
         (row.probing && row.probing->watched_for_races);
}

struct KindOfCheck {
  const char* name;
  bool (*was_made)(const Result&);
};

constexpr std::array kinds_of_check{
    KindOfCheck{"the output", [](const Result& row) { return row.output_checked || row.match; }},
    KindOfCheck{"other sizes",
                [](const Result& row) { return row.probing && row.probing->sizes > 0; }},
    KindOfCheck{"other input values",
                [](const Result& row) {
                  return row.probing && (row.probing->seeds > 0 || !row.probing->patterns.empty());
                }},
    KindOfCheck{"the calls to CUDA",
                [](const Result& row) { return row.program && row.program->trace; }},
    KindOfCheck{"memory accesses, by compute-sanitizer",
                [](const Result& row) { return ran_tool(row, SanitizerTool::memcheck); }},
    KindOfCheck{"races", [](const Result& row) {
                  return ran_tool(row, SanitizerTool::racecheck) || sought_hazards(row);
                }}};

/// "`fill` in fill", or just the variant if the run has one experiment.
std::string name_row(const Run& run, const Result& row) {
  return markdown::code(row.variant) +
         (run.experiments.size() > 1 ? " in " + markdown::text(row.experiment) : "");
}

std::string advise(const Run& run, const Result& row, const Finding& finding,
                   std::string_view verb) {
  const std::string place = format_place(SourceLine{finding.file, finding.line});
  return trimmed(fmt::format("{} {}{}. {}", verb, name_row(run, row),
                             place.empty() ? "" : ", at " + markdown::code(place),
                             markdown::text(finding.remedy)));
}

/// For the first row that has the grade.
std::string step_for(const Run& run, Grade grade) {
  for (const Experiment& experiment : run.experiments) {
    for (const Result& row : view_of(run, experiment).rows) {
      if (grade_of(experiment, row).grade != grade) continue;
      if (grade == Grade::failed) {
        return has_finding(row, Severity::error)
                   ? advise(run, row, row.findings[0], "Fix")
                   : fmt::format("Fix {}. {}", name_row(run, row),
                                 markdown::text(first_sentence(row.message)));
      }
      if (grade == Grade::warning)
        return advise(run, row, *find_unexpected_warning(experiment, row),
                      "Look at the warning on");
      if (row.status == Status::skipped)
        return fmt::format("Run {} where it can run. {}", name_row(run, row),
                           markdown::text(first_sentence(row.message)));
      if (const Gap* gap = find_required_gap(row))
        return fmt::format("Complete the checks of {}. {}", name_row(run, row),
                           markdown::text(describe_gap(*gap)));
    }
  }
  return "";
}

std::string step_for_expectations(const Run& run) {
  const auto failed = std::ranges::find(run.expectations, Fulfilment::failed, &Judgement::verdict);
  if (failed == run.expectations.end()) return "";
  return fmt::format("Find out why {} does not meet the expectation that {}.",
                     markdown::text(failed->experiment), markdown::text(failed->claim));
}

/// When nothing is amiss.
std::string step_for_sound_run(const Run& run) {
  if (std::ranges::any_of(run.experiments, [&](const Experiment& experiment) {
        return grade_of(run, experiment).grade == Grade::as_expected;
      }))
    return "Each fault is one that the config expects. Its section shows the cause and the fix.";
  if (std::ranges::any_of(run.experiments, &Experiment::quick))
    return "This was a quick run. Run it again without `--quick` to have culab try to break the "
           "code.";
  if (std::ranges::any_of(run.experiments, &Experiment::explain))
    return "No fix is needed. To gain speed, see what limits each kernel, below.";
  if (std::ranges::any_of(run.results, [](const Result& row) { return row.cause != Cause::none; }))
    return "No fix is needed. To learn why a kernel takes its time, run it again with `--explain`.";
  return "No fix is needed.";
}

}  // namespace

std::string describe_checks(const Run& run) {
  const auto ran = static_cast<std::size_t>(std::ranges::count_if(
      run.results, [](const Result& row) { return row.status != Status::skipped; }));
  Strings made;
  for (const auto& [name, was_made] : kinds_of_check) {
    const auto rows = static_cast<std::size_t>(std::ranges::count_if(run.results, was_made));
    if (rows == 0) continue;
    made.push_back(rows >= ran ? name
                               : fmt::format("{} ({} of {} results)", name, count_text(rows),
                                             count_text(ran)));
  }
  if (made.empty()) return "";
  return "**Checked:** " + join(made, "; ") + ".";
}

std::string describe_next_step(const Run& run) {
  if (is_for_profiler(run)) return "";
  const Strings steps{step_for(run, Grade::failed),
                      step_for_expectations(run),
                      step_for(run, Grade::warning),
                      run.partial ? "Finish the run: give the same command with `--resume`." : "",
                      step_for(run, Grade::not_checked),
                      step_for_sound_run(run)};
  return "**Next:** " + *std::ranges::find_if_not(steps, &std::string::empty);
}

}  // namespace culab
