// What each search found: the winner, its rivals, what mattered, and how to use it.

#include <fmt/format.h>

#include <algorithm>

#include "analyse/tuning.hpp"
#include "report/sections/sections.hpp"

namespace culab {
namespace {

constexpr std::size_t most_shown = 5, most_cases_told = 12;
constexpr double least_influence = 1.005;  // Below it, which value is worst is chance.

std::string winners_table(const View& view, const Picked& rows) {
  Grid table;
  for (const Result* result : rows) {
    if (result->tuned.empty()) continue;
    table.row();
    table.cell("Case", markdown::text(case_label(view, *result)));
    for (const Param& param : result->tuned) add_param_cell(table, view, param);
    table.figure("Time", result->program ? "" : format_time(*result));
    table.figure("Kernel time", result->gpu_times
                                    ? format_time(result->gpu_times->total, result->gpu_times->runs)
                                    : "");
    const auto gain = metric_of(*result, metric::gain);
    table.figure("Gain over untuned", gain ? format_quantity(*gain, Unit::times) : "");
  }
  return table.render();
}

/// From the final round or, if there was none, from the trials.
std::string best_table(const View& view, const Tuning& tuning) {
  std::vector<Finalist> best = tuning.finalists;
  if (best.empty()) {
    for (const Trial* trial : ranked(tuning.trials))
      best.push_back({trial->values, {trial->seconds}});
  }

  Grid table;
  for (const Finalist& one : first_of(best, most_shown)) {
    const double seconds = one.seconds.estimate;
    std::string standing = !tuning.finalists.empty() && is_tied(tuning, one) ? "tied" : "";
    if (&one == best.data()) standing = tuning.finalists.empty() ? "best so far" : "**winner**";
    table.row();
    for (const Param& param : one.values) add_param_cell(table, view, param);
    table.figure(tuning.finalists.empty() ? "Rough time" : "Time",
                 tuning.finalists.empty() ? format_quantity(seconds, Unit::seconds)
                                          : format_time(one.seconds));
    table.figure("Time ÷ best", fmt::format("{:.3f}", seconds / best[0].seconds.estimate));
    table.cell("Outcome", standing);
  }
  return table.render();
}

std::string influence_table(const View& view, const Tuning& tuning, const Params& winner) {
  Grid table;
  for (const auto& [name, worst, cost] : influences_of(tuning)) {
    // It is bad only beside other values than the winner's.
    if (cost >= least_influence && includes(winner, {{name, worst}})) continue;
    table.row();
    table.cell("Parameter", markdown::code(name));
    const std::string value = format_value(worst, unit_of_param(view.experiment.subject, name));
    table.figure("Worst value", cost < least_influence ? "none is slower" : markdown::text(value));
    table.figure("Slower by", format_quantity(cost, Unit::times));
  }
  return table.render();
}

/// The first of each kind.
Strings failure_lines(const View& view, const Tuning& tuning) {
  Strings lines;
  std::vector<TrialEnd> seen;
  for (const Trial& trial : tuning.trials) {
    if (passed(trial.end) || std::ranges::count(seen, trial.end) > 0) continue;
    seen.push_back(trial.end);
    lines.push_back(
        fmt::format("The first that {} had {}. {}", verb_for(trial.end, 1),
                    markdown::text(describe_params(view.experiment.subject, trial.values)),
                    markdown::text(trial.message)));
  }
  return lines;
}

/// With the case's own values, unless those are the defaults.
std::string config_line(const SubjectInfo& plugin, const Result& result) {
  Params params = with_values(result.params, result.tuned);
  std::erase_if(params, [&](const Param& param) {
    const ParamInfo* declared = find_named(plugin.params, param.name);
    return find_named(result.tuned, param.name) == nullptr && declared != nullptr &&
           declared->value == param.value;
  });
  Strings entries;
  for (const auto& [name, value] : params) {
    const std::string text = plain_value(value);
    const auto words = identifiers_in(text);
    const bool plain = numeric_value(value) || (words.size() == 1 && words[0].second == text);
    entries.push_back(fmt::format("{}: {}", name, plain ? text : '"' + text + '"'));
  }
  return fmt::format("params: {{{}}}", join(entries, ", "));
}

void add_lines_to_use(Document& document, const SubjectInfo& plugin, const Result& result) {
  document.add("To use the winner in a config:",
               markdown::code_block(config_line(plugin, result), "yaml"));
  for (const KernelFile& kernel : plugin.kernels) {
    const KernelInstance instance = instance_of(kernel, with_values(result.params, result.tuned));
    const auto is_tuned = [&](const std::string& name) { return find_named(result.tuned, name); };
    if (std::ranges::none_of(instance.params, is_tuned)) continue;
    if (instance.expression != kernel.expression)
      document.add("In code:", markdown::code_block(instance.expression, "cpp"));
    Strings flags;
    for (const auto& [name, value] : instance.macros)
      flags.push_back(shell_word(fmt::format("-D{}={}", name, plain_value(value))));
    if (!flags.empty())
      document.add("As flags for nvcc:", markdown::code_block(join(flags, " "), "sh"));
  }
}

}  // namespace

void add_tuning(Document& document, const View& view) {
  Picked rows =
      pick(view.rows, [](const Result& row) { return row.tuning && !row.tuning->trials.empty(); });
  if (rows.size() > most_table_rows) rows.resize(most_table_rows);
  if (rows.size() > 1) document.add("### The winners", winners_table(view, rows));

  for (const Result* result : first_of(rows, most_cases_told)) {
    const Tuning& tuning = *result->tuning;
    document.add("### Tuning " + row_label(view, *result));
    document.add(describe_search(tuning) + " All are in `trials.csv`." +
                 (tuning.finalists.empty()
                      ? ""
                      : " The best were timed again, taking turns. One is *tied* if its confidence "
                        "interval cannot tell it from the winner."));
    document.add(best_table(view, tuning));
    if (const auto gain = gain_of(tuning); gain && gain->high < 1) {
      document.add("The untuned values are faster than any that were tried, so keep them.");
    } else if (!result->tuned.empty()) {
      if (has_finding(*result, FindingKind::fragile))
        document.add("⚠ The winner is wrong on some other inputs, as its finding `fragile` says.");
      add_lines_to_use(document, view.experiment.subject, *result);
    }
    document.add(
        "How much each parameter matters near the winner: the largest slow-down from changing only "
        "that parameter. With other values of the rest, it may matter more.",
        influence_table(view, tuning, result->tuned));
    document.add(markdown::bullets(failure_lines(view, tuning)));
  }
  if (rows.size() > most_cases_told)
    document.add(fmt::format("The trials of {} more are in `trials.csv`.",
                             count_of(rows.size() - most_cases_told, "case")));
}

}  // namespace culab
