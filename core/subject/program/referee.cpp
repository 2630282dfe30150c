#include "subject/program/referee.hpp"

#include <fmt/format.h>

#include <utility>

#include "stats/gpu_times.hpp"
#include "subject/program/outputs/comparer.hpp"
#include "subject/program/parts.hpp"
#include "subject/program/tracer.hpp"

namespace culab {
namespace {

constexpr double longest_short_run = 2;
constexpr std::size_t rounds_if_short = 4, rounds_if_long = 2, most_timed_kernels = 20;

Gap unjudged(std::string why) {
  return {reference_check, "Whether its output is right", std::move(why)};
}

/// Of the longest kernels only, since they are stored.
std::optional<GpuTimes> times_of(const auto& samples) {
  std::vector<const ProgramTrace*> traces;
  traces.reserve(samples.size());
  for (const auto& sample : samples) traces.push_back(sample.trace ? &*sample.trace : nullptr);
  std::optional<GpuTimes> times = gpu_times_of(traces);
  if (!times) return std::nullopt;
  std::ranges::stable_sort(times->kernels, std::greater{},
                           [](const KernelTime& kernel) { return kernel.seconds.estimate; });
  times->kernels.resize(std::min(times->kernels.size(), most_timed_kernels));
  return times;
}

/// Nothing if they vary.
Boxed<OutputDigests> steady_digests_of(const auto& samples, const Program& program) {
  const OutputDigests first = digests_of(samples[0].outputs, program.outputs);
  for (const auto& sample : samples) {
    const bool is_steady = sample.outputs == samples[0].outputs ||
                           digests_of(sample.outputs, program.outputs) == first;
    if (!sample.run.ended_well() || !is_steady) return {};
  }
  return first;
}

}  // namespace

/// A search's values are for the variant that is tuned. Without a reference, its candidates must
/// match what it gives with the case's own.
ProgramTask Referee::task_of_reference() const {
  ProgramTask task = task_;
  const Step& step = task.step;
  const std::optional<Tune>& tune = step.experiment.tune;
  if (tune && tune->variant == task.variant) {
    Params own = step.sweep.at(0);
    std::erase_if(own, [&](const Param& param) { return !has(tune->over, param.name); });
    task.params = with_values(task.params, own);
  } else {
    task.variant = step.experiment.baseline;
  }
  if (!task.program.reference.empty()) task.variant = task.program.reference;
  return task;
}

Referee::Sample Referee::run(const ProgramTask& task, double limit, bool spoil_results) const {
  const Program& program = task.program;
  const Executable& executable = executable_for(task);
  if (!executable.failure.empty()) throw ChecksStopped(task.variant + " does not compile.");
  if (const std::string why = why_no_check_runs(program); !why.empty()) throw ChecksStopped(why);
  os::Command command = command_for(task, executable);
  Tracer tracer(task, INFINITY);
  Listeners listeners;
  tracer.attach(command, listeners);
  set_variable(command, freeze_variable, "1");
  if (spoil_results) {
    set_variable(command, patience_variable, "0");
    set_variable(command, spoil_variable, "1");
  }

  // Without a fence there is no layer to show which files it wrote.
  const Strings named = program.outputs.value_or(Strings{});
  std::map<std::string, std::string> stamps;
  for (const std::string& name : named) stamps[name] = os::file_stamp(command.folder / name);
  StandardInput input = input_for(task);
  Sample sample{
      CheckRuns(task, input).run(task.variant + ", to compare", command, limit, listeners)};
  if (!spoil_results) sample.trace = tracer.finish(sample.run).trace;
  if (!sample.run.outputs) return sample;
  sample.outputs = *std::exchange(sample.run.outputs, nullptr);
  for (const auto& [name, stamp] : stamps) {
    const os::Path file = command.folder / name;
    if (program.safe_to_rerun && is_regular_file(file) && os::file_stamp(file) != stamp)
      sample.outputs.try_emplace(name, os::read_file(file));
  }
  std::erase_if(sample.outputs,
                [&](const auto& output) { return !is_compared(output.first, program.outputs); });
  return sample;
}

void Referee::sample_reference(double limit) {
  const ProgramTask task = task_of_reference();
  Sample sample = run(task, limit);
  if (!sample.run.ended_well())
    throw ChecksStopped(
        fmt::format("the reference {} {}.", task.variant,
                    sample.run.timed_out ? "did not finish in time" : describe(sample.run.exit)));
  for (const std::string& name : task.program.outputs.value_or(Strings{})) {
    if (!sample.outputs.contains(name))
      throw ChecksStopped(fmt::format("'outputs' names {}, which the reference {} does not write.",
                                      name, task.variant));
  }
  of_reference_.push_back(std::move(sample));
}

Match Referee::match_with_reference(const Sample& own) const {
  const Program& program = task_.program;
  OutputComparer comparer(of_reference_[0].outputs, program.tolerance.value_or(between_programs));
  for (const Sample& other : std::span(of_reference_).subspan(1))
    comparer.learn_from(other.outputs);
  Match match = comparer.match(own.outputs);
  match.reference = task_of_reference().variant;
  match.binding = !program.reference.empty() || match.reference == task_.variant;
  return match;
}

/// Many programs print only their parameters and their times. So one run of the reference gets
/// other values whenever it copies from the GPU, and its output must show that.
std::string Referee::why_outputs_prove_nothing(const Sample& own, const Match& match,
                                               double limit) {
  const bool wants_gpu = own.run.sought_driver || executable_for(task_).names_cuda;
  if (wants_gpu && task_.station.gpu->cards.empty())
    return "it uses CUDA, but there is no GPU, so none of its kernels ran.";
  if (match.compared == 0)
    return "no part of the output could be compared. Have the program print or write its results.";
  if (!match.unsure.empty()) return match.unsure;
  const std::optional<ProgramTrace>& trace = of_reference_[0].trace;
  if (!trace || trace->kernels.empty()) return "";
  const bool copies_back =
      std::ranges::count(trace->copies, Direction::to_host, &CopySite::direction) > 0;
  if (!copies_back && trace->habits.shares_memory) return "";
  if (!shows_results_) {
    const double patience = std::min(limit, 2 + 3 * of_reference_[0].run.seconds());
    const Sample spoilt = run(task_of_reference(), patience, true);
    shows_results_ = spoilt.run.timed_out || match_with_reference(spoilt).differing > 0;
  }
  return *shows_results_
             ? ""
             : "the reference's output stayed the same when culab overwrote the data that it "
               "copies back from the GPU, so a match proves nothing. Have it print or write its "
               "results, or check the kernel alone with culab capture.";
}

void Referee::compare(const Sample& own, double limit, Evidence& row) {
  const Match match = match_with_reference(own);
  if (!match.binding && !OutputComparer(of_reference_[0].outputs).resembles(own.outputs)) return;
  row.match = match;
  if (match.differing > 0 || !match.binding) return;
  const std::string why = why_outputs_prove_nothing(own, match, limit);
  row.output_checked = why.empty();
  if (!why.empty()) row.not_checked.push_back(unjudged(why));
}

Evidence Referee::judge_or_throw(const Job& job) {
  const Program& program = task_.program;
  const ProgramTask reference = task_of_reference();
  const std::optional<Tune>& tune = task_.step.experiment.tune;
  const bool is_tuned = tune && tune->variant == task_.variant;
  const bool compares =
      (reference.variant != task_.variant || is_tuned) && program.outputs != Strings{};
  const bool binding = !program.reference.empty() || is_tuned;
  Evidence row{.variant = task_.variant,
               .reference = task_.variant == program.reference && !is_tuned};
  if (!compares && job.measure.repeats == 1) return row;

  std::vector<Sample> own;
  of_reference_.clear();
  std::size_t rounds = binding ? rounds_if_short : 1;
  while (own.size() < std::max<std::size_t>(rounds, job.measure.repeats)) {
    if (compares) sample_reference(job.limit);
    own.push_back(run(task_, job.limit));
    if (own[0].run.timed_out) throw ChecksStopped("it did not finish in time.");
    if (own[0].run.seconds() > longest_short_run) rounds = std::min(rounds, rounds_if_long);
    if (!own[0].run.ended_well()) break;
  }
  if (const auto times = times_of(own); times && own.size() > 1) row.gpu_times = *times;
  row.output_digests = steady_digests_of(own, program);
  if (!compares) return row;
  if (of_reference_.size() < 2 && match_with_reference(own[0]).differing > 0)
    sample_reference(job.limit);
  // An edit that races may be right in one run.
  const auto wrong = std::ranges::find_if(own, [&](const Sample& sample) {
    const bool is_new = &sample == &own[0] || sample.outputs != own[0].outputs;
    return is_new && match_with_reference(sample).differing > 0;
  });
  compare(wrong != own.end() ? *wrong : own[0], job.limit, row);
  if (row.match && row.gpu_times) row.match->reference_times = times_of(of_reference_);
  return row;
}

Evidence Referee::judge(const Job& job) {
  try {
    return judge_or_throw(job);
  } catch (const ChecksStopped& stopped) {
    Gap gap = unjudged(stopped.what());
    gap.optional = task_.program.reference.empty() && !task_.step.experiment.tune;
    return {.variant = task_.variant, .not_checked = {gap}};
  } catch (const NeedsInput&) {
    return {task_.variant};  // Only a program without a reference has culab's own input.
  }
}

Evidence Referee::try_candidate(const Job& job) {
  ProgramTask task = task_;
  task.params = job.params;
  Evidence row{task.variant};
  const auto fail = [&](Symptom symptom, std::string text) {
    row.incidents = {{symptom, std::move(text)}};
    return row;
  };
  const Executable& executable = executable_for(task);
  if (!executable.failure.empty())
    return fail(Symptom::not_compiled, "It does not compile with these values.");
  if (executable.needs_gpu && task.station.gpu->cards.empty())
    return fail(Symptom::cannot_run, task.station.gpu->problem);
  try {
    while (of_reference_.size() < 2) sample_reference(time_limit(task.step.experiment));
    const Sample own = run(task, job.limit);
    if (own.run.timed_out) return fail(Symptom::timed_out, "It did not finish in time.");
    if (!own.run.exit.ok()) return fail(Symptom::gave_up, "It " + describe(own.run.exit) + ".");
    row.program = Observed{.trace = own.trace};
    compare(own, job.limit, row);
    if (const Gap* gap = find_required_gap(row)) throw ChecksStopped(gap->why);
    const double seconds =
        own.trace && own.trace->kernel_seconds > 0 ? own.trace->kernel_seconds : own.run.seconds();
    row.seconds = {seconds, seconds, seconds};
    row.timing = {.samples = 1};
    return row;
  } catch (const ChecksStopped& stopped) {
    return fail(Symptom::gave_up, fmt::format("No candidate can be judged: {}", stopped.what()));
  }
}

}  // namespace culab
