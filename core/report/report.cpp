#include "report/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analyse/totals.hpp"
#include "judge/grade.hpp"
#include "report/sections/sections.hpp"

namespace culab {
namespace {

std::string_view sign_of(Grade grade) {
  return words("✅", "🎯", "➖", "⚠", "❌").at(static_cast<std::size_t>(grade));
}

/// A row that is ok may still be wrong on other inputs.
std::string count_warnings(const Run& run) {
  const auto count =
      static_cast<std::size_t>(std::ranges::count_if(run.results, [](const Result& row) {
        return row.status == Status::ok && has_finding(row, Severity::warning);
      }));
  return count == 0 ? ""
                    : fmt::format("; {} of those that are ok {} a warning", count_text(count),
                                  count == 1 ? "has" : "have");
}

/// Explains the words of the answers, and the signs that they have.
std::string key_to_answers(const Run& run) {
  constexpr auto meanings =
      words("it passed every check that ran", "the faults that the config expects were found",
            "no fault was found, but not all could be checked", "there is a warning",
            "something is wrong");
  std::set<Grade> grades;
  for (const Experiment& experiment : run.experiments)
    grades.insert(grade_of(run, experiment).grade);
  Strings signs;
  for (const Grade grade : grades)
    signs.push_back(
        fmt::format("{} {}", sign_of(grade), meanings.at(static_cast<std::size_t>(grade))));
  return fmt::format(
      "culab checks and times CUDA code. A *variant* is one version of that code, a *case* is one "
      "set of sizes or other parameters, and each variant has a *result* in each case. Signs: {}.",
      join(signs, "; "));
}

std::string answer_line(const Run& run, const View& view, const std::string& section) {
  const Totals totals = totals_of(run, view.experiment.name);
  Strings remarks{describe_verdicts(totals),
                  totals.any_ran() && totals.of(Status::skipped) > 0
                      ? count_of(totals.of(Status::skipped), "row") + " skipped"
                      : ""};
  if (std::ranges::any_of(view.rows, [](const Result& row) {
        return row.status == Status::ok && find_required_gap(row) != nullptr;
      }))
    remarks.emplace_back("some checks were not made");
  std::erase(remarks, "");
  const std::string question = markdown::text(view.experiment.question);
  return fmt::format(
      "{} [**{}**]({}): {}{}{}", sign_of(grade_of(run, view.experiment).grade),
      markdown::text(view.experiment.name), section, question.empty() ? "" : "*" + question + "* ",
      answer(run, view, markdown_style), remarks.empty() ? "" : " *(" + join(remarks, "; ") + ")*");
}

Strings expectation_lines(const Run& run, const Experiment& experiment) {
  Strings lines;
  for (const Judgement& judgement : run.expectations) {
    if (judgement.experiment != experiment.name) continue;
    lines.push_back(fmt::format(
        "{}: {}{}",
        words("Met", "❌ Not met", "➖ Not checked")
            .at(static_cast<std::size_t>(judgement.verdict)),
        markdown::text(judgement.claim),
        judgement.evidence.empty() ? "" : " (" + markdown::text(judgement.evidence) + ")"));
  }
  return lines;
}

void add_experiment(Document& document, const Run& run, const View& view) {
  const std::string question =
      markdown::text(view.experiment.question.empty() ? view.experiment.subject.summary
                                                      : view.experiment.question);
  document.add(question.empty() ? "" : "**" + question + "**");
  if (view.rows.empty()) return document.add("None of its cases ran.");
  add_findings(document, run, view);
  add_matches(document, view);
  // Of one whole process, a table would only repeat the answer.
  if (view.rows.size() > 1 || !view.rows[0].program || !view.experiment.subject.metrics.empty()) {
    document.add("### Results");
    add_charts(document, run, view);
    add_tables(document, run, view);
  }
  add_remarks(document, view);
  document.add("### What the config expects",
               markdown::bullets(expectation_lines(run, view.experiment)));
  add_tuning(document, view);
  add_causes(document, run, view);
  add_details(document, view);
  add_probes(document, view);
  add_gaps(document, view);
}

}  // namespace

Strings caveats(const Run& run) {
  Strings lines;
  if (run.partial) lines.emplace_back("This run is partial: some cases have not run.");
  if (!run.missing_shards.empty())
    lines.push_back(fmt::format("These shards are missing or did not finish: {}.",
                                format_ranges(run.missing_shards)));
  if (run.shard.count > 1)
    lines.push_back(fmt::format("This is shard {} of {}; culab merge joins them.", run.shard.index,
                                run.shard.count));
  if (is_for_profiler(run))
    lines.emplace_back("This run was for a profiler: nothing was verified or timed.");
  for (const Card& card : run.machine.cards) {
    if (card.shared)
      lines.push_back(
          fmt::format("Another process was using the {}, which can distort times.", card.name));
    if (card.draws)
      lines.push_back(fmt::format(
          "The {} was also drawing a desktop or a game, which can distort times.", card.name));
    if (card.unwatched)
      lines.push_back(fmt::format(
          "The clock of the {} could not be read, so slowdowns and other processes went unseen.",
          card.name));
  }
  return lines;
}

Files render_report(const Run& run) {
  Document document;
  document.add("# " + markdown::text(run.title));
  document.add(fmt::format(
      "{} · {} · {}: {}", markdown::text(run.machine.gpu.empty() ? "No GPU" : run.machine.gpu),
      markdown::text(run.started),
      run.results.size() == 1 ? "Result" : count_of(run.results.size(), "result"),
      describe_statuses(totals_of(run)) + count_warnings(run)));
  document.add(markdown::quotation(run.description));
  for (const std::string& caveat : caveats(run))
    document.add("⚠ **" + markdown::text(caveat) + "**");

  document.add("## Answers");
  const std::size_t under_answers = document.end();
  document.add(describe_checks(run));
  document.add(describe_next_step(run));
  document.add(key_to_answers(run));
  Strings answers;
  for (const Experiment& experiment : run.experiments) {
    const View view = view_of(run, experiment);
    document.add("## " + markdown::text(experiment.name));
    answers.push_back(answer_line(run, view, document.section()));
    add_experiment(document, run, view);
  }
  document.insert(under_answers, markdown::bullets(answers));
  add_appendix(document, run);

  Files files = document.finish();
  files["results.csv"] = render_csv(run);
  if (std::string trials = render_trials_csv(run); !trials.empty())
    files["trials.csv"] = std::move(trials);
  if (std::string trace = render_trace_events(run); !trace.empty())
    files["trace.json"] = std::move(trace);
  return files;
}

}  // namespace culab
