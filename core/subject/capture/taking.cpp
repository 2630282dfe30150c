#include "subject/capture/taking.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "capture/symbols.hpp"
#include "subject/capture/replayer.hpp"
#include "subject/subject.hpp"

namespace culab {
namespace {

[[noreturn]] void refuse_capture(const std::string& why) {
  throw UsageError("nothing was captured: " + why);
}

Attempt run_for_capture(Executor& executor, const Job& job) {
  Attempt attempt = run_once(executor, job);
  if (!attempt.refusal.empty()) refuse_capture(attempt.refusal);
  return attempt;
}

/// The program's own if it has any. Gives the blocks of its longest launch too.
std::pair<std::string, double> find_longest_kernel(Executor& executor, Job job) {
  job.mode = Mode::trace;
  job.title = "finding the longest kernel";
  const Evidence row = run_for_capture(executor, job).rows.at(0);
  if (const Gap* gap = find_required_gap(row); gap != nullptr && !row.program->trace)
    refuse_capture(gap->why);
  const ProgramTrace trace = row.program->trace.value_or(ProgramTrace{});
  if (trace.kernels.empty())
    refuse_capture(trimmed("the program launched no kernel.\n" + row.output));

  const std::vector<OwnKernel>& own = trace.habits.kernels;
  const KernelSite& first = trace.kernels[0];
  if (own.empty())
    return {first.symbol.empty() ? first.kernel.name : first.symbol, first.kernel.blocks};
  const std::string symbol = std::ranges::max(own, {}, &OwnKernel::seconds).symbol;
  const auto site = std::ranges::find_if(trace.kernels, [&](const KernelSite& one) {
    return one.symbol == symbol ||
           (one.symbol.empty() && one.kernel.name == short_kernel_name(symbol.c_str()));
  });
  return {symbol, site != trace.kernels.end() ? site->kernel.blocks : 0};
}

[[noreturn]] void refuse_unseen(const KernelChoice& choice, const os::Path& folder,
                                const std::string& printed) {
  Strings names;
  std::size_t launches = 0;
  for (const std::string& symbol : exists(folder / capture::seen_file)
                                       ? split(os::read_file(folder / capture::seen_file), '\n')
                                       : Strings{}) {
    if (capture::is_named(symbol, choice.kernel)) ++launches;
    if (const std::string name = short_kernel_name(symbol.c_str()); !has(names, name))
      names.push_back(name);
  }
  if (names.empty()) refuse_capture(trimmed("the program launched no kernel.\n" + printed));
  if (launches == 0)
    refuse_capture(fmt::format("the program never launches '{}'; {}", choice.kernel,
                               suggest(choice.kernel, names)));
  refuse_capture(
      fmt::format("the program launches that kernel only {}; give --launch a number up to that",
                  count_of(launches, "time")));
}

}  // namespace

capture::Launch take_launch(const Step& step, KernelChoice choice, Station& station,
                            const os::Path& folder, const std::function<void(double)>& on_size) {
  Job job{step.sweep.at(0), step.experiment.variants};
  const std::unique_ptr<Executor> executor = step.subject->executor_for(step, job, station);
  if (station.gpu->cards.empty()) refuse_capture(station.gpu->problem);
  double blocks = 0;
  if (choice.kernel.empty()) std::tie(choice.kernel, blocks) = find_longest_kernel(*executor, job);

  job.mode = Mode::bare;
  job.title = "capturing";
  job.tool_folders = {folder};
  job.environment = {
      fmt::format("{}={}", capture::folder_variable, folder.string()),
      fmt::format("{}={}", capture::kernel_variable, choice.kernel),
      fmt::format("{}={}", capture::number_variable, std::max<std::size_t>(1, choice.launch)),
      fmt::format("{}={:.0f}", capture::blocks_variable, choice.launch > 0 ? 0 : blocks)};
  job.seen_enough = [&] {
    if (exists(folder / capture::size_file)) {
      on_size(std::stod(os::read_file(folder / capture::size_file)));
      remove(folder / capture::size_file);
    }
    return exists(folder / capture::launch_file) || exists(folder / capture::problem_file);
  };
  const Attempt attempt = run_for_capture(*executor, job);
  if (exists(folder / capture::problem_file))
    refuse_capture(os::read_file(folder / capture::problem_file));
  if (!exists(folder / capture::launch_file))
    refuse_unseen(choice, folder, attempt.rows.at(0).output);
  for (const char* note : {capture::seen_file, capture::size_file, capture::claim_folder})
    remove(folder / note);

  capture::Launch launch = capture::parse_launch(os::read_file(folder / capture::launch_file));
  if (std::ranges::none_of(launch.blocks, &capture::Block::changed))
    refuse_capture(
        fmt::format("that launch of {} changes none of the memory that culab found through its "
                    "arguments and variables, so an edited kernel could not be verified. It may "
                    "only repeat an earlier launch; choose another with --launch",
                    short_kernel_name(launch.symbol.c_str())));
  return launch;
}

void prove_launch(const capture::Launch& launch, const os::Path& folder, Station& station,
                  Catalog& catalog) {
  os::write_file(folder / capture::launch_file, capture::format_launch(launch),
                 os::Durability::none);
  Replay replay({folder, launch});
  replay.find_plugin(catalog);
  replay.order.proves = true;
  const Evidence row = run_to_end(*replay_executor(replay, station),
                                  {.variants = {capture::captured_variant}, .mode = Mode::verify})
                           .rows.at(0);
  if (const Incident* failure = find_failure(row))
    refuse_capture(
        fmt::format("replayed alone, {} does not do what it did in the program. {}\nThat happens "
                    "if its result depends on the order of its threads, if it accesses memory out "
                    "of bounds, if it stores pointers in a form that culab cannot recognise, or if "
                    "it uses memory from device-side malloc. If the difference is only rounding in "
                    "a buffer of unknown type, name the type, as in --type NAME=float32",
                    short_kernel_name(launch.symbol.c_str()), failure->text));
  for (std::size_t block = 0; block < launch.blocks.size(); ++block)
    remove(folder / capture::after_file(block));
}

}  // namespace culab
