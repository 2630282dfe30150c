#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/error.hpp"
#include "base/signals.hpp"
#include "base/system.hpp"
#include "cli/publish.hpp"
#include "cli/terminal.hpp"
#include "execute/worker_process.hpp"
#include "run/slurm.hpp"
#include "store/sources.hpp"

namespace culab::cli {
namespace {

Shard parse_shard(const std::string& text) {
  if (text.empty()) return {};
  const auto number = [](const std::string& digits) {
    std::size_t value = 0;
    const char* end = digits.data() + digits.size();
    return std::from_chars(digits.data(), end, value).ptr == end ? value : 0;
  };
  const Strings parts = split(text, '/');
  const Shard shard = parts.size() == 2 ? Shard{number(parts[0]), number(parts[1])} : Shard{0, 0};
  if (shard.index >= 1 && shard.index <= shard.count && shard.count <= most_shards) return shard;
  throw UsageError(
      fmt::format("--shard takes I/N, with I from 1 to N and N at most {}, such as 1/4; not '{}'",
                  most_shards, text));
}

RunSettings settings_from(const Options& options) {
  RunSettings settings{.shard = parse_shard(options.shard), .profile = options.profile};
  // Under Slurm the cards are the nodes', and each task chooses among its own.
  if (!options.devices.empty() && !options.slurm) {
    settings.lanes = choose_lanes(options.devices, probe_gpus_in_worker().cards.size(),
                                  os::environment("CUDA_VISIBLE_DEVICES"));
  }
  return settings;
}

JobArray array_for(const Options& options, const Plan& plan, const os::Path& folder) {
  JobArray array{plan.slurm, absolute(folder), concat(plan.options, target_arguments(options))};
  if (!options.devices.empty()) array.arguments.push_back("--devices=" + options.devices);
  return array;
}

bool is_foreground(const Plan& plan) {
  return plan.steps.size() == 1 && plan.steps[0].foreground;
}

/// Tells whether it got to the end. In the foreground, a line that rewrites itself would erase what
/// the program prints.
bool run_until_interrupted(const std::function<void(const ShowProgress&)>& work,
                           bool foreground = false) {
  std::optional<ProgressLine> line;
  ShowProgress show;
  if (foreground) {
    show = [](const std::string& text) { complain("culab: " + text); };
  } else if (line.emplace().visible()) {
    show = [&](const std::string& text) { line->show(text); };
  }
  try {
    work(show);
    return true;
  } catch (const os::Interrupted&) {
    return false;
  }
}

/// Tells whether it was left to finish, which does not mean that every shard did.
bool run_on_slurm(const JobArray& array, Run& run) {
  const bool undisturbed = run_until_interrupted([&](const ShowProgress& show) {
    std::string last;
    run_array(array, show ? show : ShowProgress([&](const std::string& text) {
                if (std::exchange(last, text) != text) complain(text);
              }));
  });
  const Strings source = run.source;
  run = gather_shards(array, std::move(run));
  run.source = source;
  if (!run.missing_shards.empty())
    complain(fmt::format("The logs of the shards are in {}.", (array.folder / "shards").string()));
  return undisturbed;
}

Journal open_journal(const Options& options, const Plan& plan, const RunSettings& settings,
                     const os::Path& folder) {
  Run fresh = begin_run(plan, settings);
  if (options.with_source) {
    refuse_foreign_sources(plan, folder);
    fresh.source = arguments_for_copy(plan);
  }
  const Reuse reuse = options.resume ? Reuse::resume : options.force ? Reuse::force : Reuse::refuse;
  return {folder, fresh, reuse, Privacy(plan.config, plan.options)};
}

}  // namespace

ExitCode run(const Options& options) {
  const RunSettings settings = settings_from(options);
  const Plan plan = load_plan(options);
  if (options.slurm && plan.slurm.shards == 0)
    throw UsageError(fmt::format(
        "--slurm needs the number of shards; add 'slurm: {{shards: 4}}' to {}", options.target));

  if (contains(plan.config, mask_start))
    complain(fmt::format(
        "{} has {}...> in place of a secret. If the run needs that value, put in your own.",
        options.target, mask_start));

  if (is_foreground(plan)) leave_output_to_program();
  const os::Path folder = choose_folder(options, os::Path(options.target).stem());
  Journal journal = open_journal(options, plan, settings, folder);
  if (options.with_source) copy_sources(plan, folder);
  Run& run = journal.run();
  bool undisturbed = false;
  try {
    if (options.slurm) {
      if (!options.resume) remove_shards(folder);
      undisturbed = run_on_slurm(array_for(options, plan, folder), run);
    } else {
      undisturbed = run_until_interrupted(
          [&](const ShowProgress& show) { run_cases(plan, settings, journal, show); },
          is_foreground(plan));
      run.partial = !undisturbed;
    }
    if (!undisturbed && run.results.empty() && exists(own_file(folder, results_file))) {
      complain(
          fmt::format("No case had finished, so {} keeps its earlier results.", folder.string()));
      return interrupted;
    }
    publish(run, folder);
  } catch (const UsageError&) {
    // Slurm refused the job, and the folder should not refuse the next try.
    if (options.slurm && !exists(folder / "shards")) journal.discard();
    throw;
  } catch (const std::system_error& error) {
    throw std::runtime_error(
        fmt::format("{}. What had finished is kept: fix the cause, then add --resume --out {}",
                    error.what(), shell_word(folder.string())));
  }

  if (run.partial)
    complain(fmt::format("To finish the run, add: --resume --out {}", shell_word(folder.string())));
  if (!run.partial) journal.discard();
  const ExitCode code = summarise(run, folder, options.strict, is_foreground(plan));
  return !undisturbed ? interrupted : run.partial ? failure : code;
}

}  // namespace culab::cli
