// What differs between two runs besides their times, as sentences for a comparison.

#include "analyse/differences.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace culab {
namespace {

constexpr std::size_t most_named_files = 5, most_letters_of_arguments = 200;

bool is_matched(const Pair& pair) {
  return pair.before != nullptr && pair.after != nullptr;
}

void add_if_changed(Strings& sentences, std::string_view what, const auto& before,
                    const auto& after) {
  if (before != after)
    add_once(sentences, fmt::format("The {} differs: {}, then {}.", what, before, after));
}

/// In each experiment, the first pair that has two times and passes the test.
std::vector<const Pair*> first_timed_pairs(const Comparison& comparison, const auto& test) {
  std::vector<const Pair*> found;
  std::set<std::string_view> experiments;
  for (const Pair& pair : comparison.pairs) {
    if (pair.ratio && test(pair) && experiments.insert(pair.after->experiment).second)
      found.push_back(&pair);
  }
  return found;
}

void doubt_defaults(const Comparison& comparison, Strings& doubts) {
  for (const ChangedDefault& change :
       find_changed_defaults(comparison.before->run, comparison.after->run)) {
    const bool used = std::ranges::any_of(comparison.pairs, [&](const Pair& pair) {
      return is_matched(pair) && pair.after->experiment == change.experiment &&
             !includes(pair.before->params, {*find_named(pair.after->params, change.after.name)});
    });
    if (used)
      doubts.push_back(fmt::format("The default of '{}' in {} differs: {}, then {}.",
                                   change.after.name, change.experiment,
                                   format_value(change.before.value, change.before.unit),
                                   format_value(change.after.value, change.after.unit)));
  }
}

void doubt_data(const Comparison& comparison, Strings& doubts) {
  for (const Experiment& experiment : comparison.after->run.experiments) {
    const Experiment* old = find_named(comparison.before->run.experiments, experiment.name);
    Strings files = old != nullptr ? find_changed_files(*old, experiment) : Strings{};
    if (const std::size_t count = files.size(); count > most_named_files) {
      files.resize(most_named_files);
      files.push_back(count_of(count - most_named_files, "other file"));
    }
    if (files.empty()) continue;
    doubts.push_back(have_like_digests(comparison.before->run, comparison.after->run)
                         ? fmt::format("The data in {} differ.", listed(files))
                         : fmt::format("The data in {} may differ: an earlier release of culab "
                                       "used another checksum. Measure the old version again.",
                                       listed(files)));
  }
}

void doubt_work(const Comparison& comparison, Strings& doubts) {
  const auto differs = [](const Pair& pair) {
    return pair.before->bytes != pair.after->bytes || pair.before->flops != pair.after->flops;
  };
  const auto describe = [](const Outline::Row& row) {
    return fmt::format("{} bytes and {} operations", format_quantity(row.bytes, Unit::none),
                       format_quantity(row.flops, Unit::none));
  };
  for (const Pair* pair : first_timed_pairs(comparison, differs))
    doubts.push_back(fmt::format("The work differs, first in {}: {}, then {}.",
                                 comparison.name_of(*pair), describe(*pair->before),
                                 describe(*pair->after)));
}

std::string describe_arguments(Strings arguments) {
  for (std::string& argument : arguments) argument = shell_word(argument);
  const std::string text = join(arguments, " ");
  return text.empty() ? "none" : shortened(text, most_letters_of_arguments);
}

void doubt_program_inputs(const Comparison& comparison, Strings& doubts) {
  const auto other_input = [](std::string_view experiment) {
    return fmt::format("The standard input of {} differs.", experiment);
  };
  for (const auto& [name, now] : comparison.after->program_inputs) {
    const auto twin = comparison.before->program_inputs.find(name);
    if (twin == comparison.before->program_inputs.end()) continue;
    const ProgramInputs& old = twin->second;
    if (old.arguments != now.arguments)
      doubts.push_back(fmt::format("The arguments of {} differ: {}, then {}.", name,
                                   describe_arguments(old.arguments),
                                   describe_arguments(now.arguments)));
    if (old.environment != now.environment)
      doubts.push_back(fmt::format("The environment variables of {} differ.", name));
    if (old.input != now.input) doubts.push_back(other_input(name));
  }
  for (const Pair& pair : comparison.pairs) {
    if (pair.ratio && pair.before->piped != pair.after->piped)
      add_once(doubts, other_input(pair.after->experiment));
  }
}

bool has_unknown_output(const Pair& pair) {
  return pair.before->program && pair.after->program &&
         (!pair.before->program->output_digests || !pair.after->program->output_digests);
}

Strings changed_outputs(const Pair& pair) {
  if (!pair.before->program || !pair.after->program || has_unknown_output(pair)) return {};
  OutputDigests changed;
  std::ranges::set_symmetric_difference(*pair.before->program->output_digests,
                                        *pair.after->program->output_digests,
                                        std::inserter(changed, changed.end()));
  Strings names;
  for (const auto& [name, digest] : changed) names.push_back(name);
  return names;
}

void doubt_outputs(const Comparison& comparison, Strings& doubts) {
  for (const Pair* pair :
       first_timed_pairs(comparison, [](const Pair& one) { return !changed_outputs(one).empty(); }))
    doubts.push_back(
        fmt::format("The output of {} has changed, in {}. To see whether that is only rounding, "
                    "run the new program with --reference and the old one.",
                    comparison.name_of(*pair), listed(changed_outputs(*pair))));
  for (const Pair* pair : first_timed_pairs(comparison, has_unknown_output))
    doubts.push_back(fmt::format(
        "The output of {} was not compared, because a run has no record of it. One is kept with "
        "'repeats' and without --quick, unless the output varies by itself. Name only steady "
        "streams and files in 'outputs', or give 'outputs: []' to compare only times.",
        comparison.name_of(*pair)));
}

std::string_view name_sides(bool before, bool after) {
  return before && after ? "both runs" : before ? "the old run" : "the new run";
}

void doubt_timing(const Comparison& comparison, Strings& doubts) {
  const auto gpu = [](const Run& run) {
    return run.machine.gpu.empty() ? "none" : run.machine.gpu;
  };
  add_if_changed(doubts, "GPU", gpu(comparison.before->run), gpu(comparison.after->run));
  for (const Pair& pair : comparison.pairs) {
    if (!pair.ratio) continue;
    const Outline::Row &before = *pair.before, &after = *pair.after;
    add_if_changed(doubts, "timer", name_of(before.method.timer), name_of(after.method.timer));
    add_if_changed(doubts, "cache state", name_of(before.method.cache),
                   name_of(after.method.cache));
    if (before.debug || after.debug)
      add_once(doubts, fmt::format("A debug build of {} was timed in {}. Build with -O3 and "
                                   "without -G, and measure again.",
                                   after.experiment, name_sides(before.debug, after.debug)));
    if (before.traced != after.traced)
      add_once(doubts, fmt::format("{} was traced while it was timed in {} only, and tracing slows "
                                   "a program. Run both in the same way.",
                                   after.experiment, name_sides(before.traced, after.traced)));
  }
}

void doubt_unclear_rises(const Comparison& comparison, Strings& doubts) {
  const auto may_have_risen = [&](const Pair& pair) {
    return pair.change == Change::unclear && pair.ratio->high > 1 + comparison.threshold;
  };
  for (const Pair* pair : first_timed_pairs(comparison, may_have_risen))
    doubts.push_back(fmt::format(
        "The time of {} changed by {:+.1f}%, but its confidence interval reaches {:+.1f}%, which "
        "is past the threshold. Use more 'repeats', a finer 'precision', or a wider --threshold.",
        comparison.name_of(*pair), 100 * (pair->ratio->estimate - 1),
        100 * (pair->ratio->high - 1)));
}

void doubt_completeness(const Comparison& comparison, Strings& doubts) {
  const Run &before = comparison.before->run, &after = comparison.after->run;
  if (!comparison.compared_any())
    doubts.emplace_back(
        "Nothing could be compared. Rows match by experiment name, parameters, variant and card, "
        "and a row that fails or is skipped has no time to compare.");
  const auto lost = std::ranges::find_if(comparison.pairs, [](const Pair& pair) {
    return is_matched(pair) && pair.before->verified && pair.after->status == Status::ok &&
           !pair.after->verified && !pair.after->reference;
  });
  if (lost != comparison.pairs.end())
    doubts.push_back(trimmed(fmt::format("Some rows are no longer verified, first {}. {}",
                                         comparison.name_of(*lost), lost->after->message)));
  const auto failed =
      std::ranges::find(after.expectations, Fulfilment::failed, &Judgement::verdict);
  if (failed != after.expectations.end())
    doubts.push_back(fmt::format("The new run fails an expectation of {}: {}.", failed->experiment,
                                 failed->claim));
  if (before.shard.count > 1 || after.shard.count > 1)
    doubts.emplace_back("A run is only one shard. Merge the shards first.");
  if (before.partial) doubts.emplace_back("The old run did not finish.");
  if (after.partial) doubts.emplace_back("The new run did not finish.");
}

}  // namespace

Strings find_doubts(const Comparison& comparison) {
  Strings doubts;
  doubt_defaults(comparison, doubts);
  doubt_data(comparison, doubts);
  doubt_work(comparison, doubts);
  doubt_program_inputs(comparison, doubts);
  doubt_outputs(comparison, doubts);
  doubt_timing(comparison, doubts);
  doubt_unclear_rises(comparison, doubts);
  doubt_checks(comparison, doubts);
  doubt_completeness(comparison, doubts);
  return doubts;
}

Strings find_lesser_differences(const Comparison& comparison) {
  const Run &before = comparison.before->run, &after = comparison.after->run;
  Strings warnings;
  const auto retuned = [](const Pair& pair) {
    return pair.before->tuned != pair.after->tuned && pair.change != Change::same;
  };
  for (const Pair* pair : first_timed_pairs(comparison, retuned)) {
    const SubjectInfo& plugin = find_named(after.experiments, pair->after->experiment)->subject;
    warnings.push_back(fmt::format(
        "The tuned values differ, first in {}: ({}), then ({}).", comparison.name_of(*pair),
        describe_params(plugin, pair->before->tuned), describe_params(plugin, pair->after->tuned)));
  }
  const auto may_be_noise = [](const Pair& pair) {
    return (pair.change == Change::slower || pair.change == Change::faster) && !pair.gpu_ratio &&
           pair.after->method.timer == Timer::wall &&
           !(pair.before->method.repeated && pair.after->method.repeated);
  };
  for (const Pair* pair : first_timed_pairs(comparison, may_be_noise))
    warnings.push_back(fmt::format(
        "{} was timed on the CPU in a single process, and such times move from one process to the "
        "next. Confirm the change with 'repeats' under 'measure' in the config.",
        comparison.name_of(*pair)));
  add_if_changed(warnings, "CPU", before.machine.cpu, after.machine.cpu);
  for (const Pair& pair : comparison.pairs) {
    if (!pair.ratio) continue;
    add_if_changed(warnings, "version of culab's timing method", pair.before->method.version,
                   pair.after->method.version);
    if (pair.before->gpu == pair.after->gpu && have_like_digests(before, after))
      add_if_changed(warnings, "card", pair.before->card, pair.after->card);
  }
  return warnings;
}

}  // namespace culab
