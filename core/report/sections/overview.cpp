// What the first screen says of the whole run: what was checked, and what to do next.

#include <fmt/format.h>

#include <set>

#include "judge/grade.hpp"
#include "report/sections/sections.hpp"

namespace culab {
namespace {

constexpr std::size_t most_gaps_named = 4;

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
    KindOfCheck{"the output",
                [](const Result& row) {
                  return row.output_checked || (row.match && row.match->binding) ||
                         (row.status == Status::wrong && !row.program);
                }},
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

using Variants =
    std::set<std::pair<std::string_view, std::string_view>>;  // With their experiments.

Variants references_of(const Run& run) {
  Variants references;
  for (const Result& row : run.results) {
    if (row.reference) references.emplace(row.experiment, row.variant);
    if (row.match && row.match->binding && row.match->reference != row.variant)
      references.emplace(row.experiment, row.match->reference);
  }
  return references;
}

/// A reference is taken on trust, so it does not count.
std::size_t count_variants(const Run& run, const Variants& references,
                           bool (*wanted)(const Result&)) {
  Variants variants;
  for (const Result& row : run.results) {
    if (row.status != Status::skipped && wanted(row)) variants.emplace(row.experiment, row.variant);
  }
  for (const auto& reference : references) variants.erase(reference);
  return variants.size();
}

/// "`fill` in fill", or just the variant if the run has one experiment.
std::string name_row(const Run& run, const Result& row) {
  return markdown::code(row.variant) +
         (run.experiments.size() > 1 ? " in the experiment " + markdown::code(row.experiment) : "");
}

std::string advise(const Run& run, const Result& row, const Finding& finding,
                   std::string_view verb) {
  const std::string place = format_place(SourceLine{finding.file, finding.line});
  return trimmed(fmt::format("{} {}{}. {}{}", verb, name_row(run, row),
                             place.empty() ? "" : ", at " + markdown::code(place),
                             finding.severity == Severity::warning
                                 ? markdown::text(first_sentence(finding.message)) + " "
                                 : "",
                             markdown::text(finding.remedy)));
}

bool all_fail_alike(const View& view, const Result& failed) {
  const Picked ran = pick(view.rows, [&](const Result& row) {
    return row.case_index == failed.case_index && row.status != Status::skipped;
  });
  return ran.size() > 1 && std::ranges::all_of(ran, [&](const Result* row) {
           return row->message == failed.message;
         });
}

/// For the first row that has the grade.
std::string step_for(const Run& run, Grade grade) {
  for (const Experiment& experiment : run.experiments) {
    const View view = view_of(run, experiment);
    for (const Result& row : view.rows) {
      if (grade_of(experiment, row).grade != grade) continue;
      if (grade == Grade::failed && all_fail_alike(view, row))
        return fmt::format(
            "Every variant of {} fails in the same way, so look first at what they share, such as "
            "the set-up. {}",
            markdown::text(experiment.name), markdown::text(first_sentence(row.message)));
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
        return fmt::format("{} was skipped, so run this again on a machine that can run it. {}",
                           name_row(run, row), markdown::text(first_sentence(row.message)));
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
  if (!run.results.empty() && std::ranges::all_of(run.results, &Result::reference))
    return "Only the reference ran, so nothing was compared. Add a variant, as with "
           "`@culab.variant`.";
  if (std::ranges::any_of(run.experiments, &Experiment::quick))
    return "This was a quick run. Run it again without `--quick` to have culab try to break the "
           "code.";
  if (std::ranges::any_of(run.results, [](const Result& row) { return !row.tuned.empty(); }))
    return "No fix is needed. The tuning section, below, says which values to use.";
  if (std::ranges::any_of(run.experiments, &Experiment::explain))
    return "No fix is needed. To gain speed, see what limits each kernel, below.";
  if (std::ranges::any_of(run.results, [](const Result& row) { return row.cause != Cause::none; }))
    return "No fix is needed. To learn what limits a kernel, run it again with `--explain`.";
  return "No fix is needed.";
}

}  // namespace

std::string describe_checks(const Run& run) {
  const Variants references = references_of(run);
  const std::size_t all =
      count_variants(run, references, [](const Result& /*row*/) { return true; });
  Strings made, missed;
  for (const auto& [name, was_made] : kinds_of_check) {
    const std::size_t some = count_variants(run, references, was_made);
    if (some == 0) continue;
    made.push_back(some == all ? name
                               : fmt::format("{} (for {} of {} variants)", name, count_text(some),
                                             count_text(all)));
  }
  for (const Result& row : run.results) {
    for (const Gap& gap : row.not_checked) {
      if (missed.size() <= most_gaps_named) add_once(missed, markdown::text(gap.what));
    }
  }
  if (missed.size() > most_gaps_named) missed.back() = "There are more";
  return trimmed((made.empty() ? "" : "**Checked:** " + join(made, "; ") + ".") +
                 (missed.empty()
                      ? ""
                      : " **Not checked, or only in part**, for the reasons given below: " +
                            join(missed, ". ") + "."));
}

std::string describe_next_step(const Run& run) {
  if (is_for_profiler(run)) return "";
  std::string step = step_for(run, Grade::failed);
  if (step.empty()) step = step_for_expectations(run);
  if (step.empty()) step = step_for(run, Grade::warning);
  if (step.empty() && run.partial) step = "Finish the run: give the same command with `--resume`.";
  if (step.empty()) step = step_for(run, Grade::not_checked);
  if (step.empty()) step = step_for_sound_run(run);
  return "**Next:** " + step;
}

}  // namespace culab
