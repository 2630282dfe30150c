#include <fmt/format.h>

#include "base/error.hpp"
#include "cli/publish.hpp"
#include "cli/terminal.hpp"
#include "config/stored.hpp"
#include "store/journal.hpp"

namespace culab::cli {
namespace {

constexpr std::size_t most_said = 20;

Outline load_outline(const std::string& path) {
  Outline outline = outline_of(load_latest(path, slim));
  outline.program_inputs = config::read_program_inputs(outline.run);
  return outline;
}

void say_changes(const Comparison& comparison) {
  std::size_t said = 0;
  for (const Change change : {Change::newly_fails, Change::slower, Change::faster, Change::fixed}) {
    for (const Pair& pair : comparison.pairs) {
      if (pair.change != change || ++said > most_said) continue;
      say(fmt::format(
          "{}: {}{}", comparison.name_of(pair), in_words(change),
          pair.ratio ? fmt::format(", {:+.1f}% in time", 100 * (pair.ratio->estimate - 1)) : ""));
    }
  }
  if (said > most_said) say(fmt::format("and {} more", count_of(said - most_said, "change")));
}

}  // namespace

ExitCode compare(const Options& options) {
  const double threshold = parse_number(options.threshold, Unit::percent).real;
  if (threshold < 0) throw UsageError("--threshold cannot be negative");
  Outline before = load_outline(options.target);
  const Comparison comparison =
      culab::compare(std::move(before), load_outline(options.other), threshold);

  const os::Path folder = choose_folder(options, "compare");
  const os::Descriptor lock = claim_report_folder(folder, options.force);
  write_report(folder, render_comparison(comparison));

  say_changes(comparison);
  for (const std::string& warning : concat(comparison.doubts, comparison.warnings))
    complain("warning: " + warning);

  say(comparison.summary());
  const Conclusion conclusion = comparison.conclusion();
  if (conclusion == Conclusion::no_regression) say("No regression was found.");
  if (conclusion == Conclusion::incomplete)
    say(comparison.compared_all()
            ? "A regression cannot be ruled out; the warnings above say why."
            : "A regression cannot be ruled out, since some results were not compared.");
  say("Report: " + (folder / "report.md").string());
  if (comparison.regressed()) return failure;
  const bool enough =
      options.strict ? conclusion == Conclusion::no_regression : comparison.conclusive();
  return enough ? success : nothing_ran;
}

}  // namespace culab::cli
