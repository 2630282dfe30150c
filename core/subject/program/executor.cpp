// Runs one program in one case. A job that measures is a real run, and a pass's job is a check run.

#include <fmt/format.h>

#include <utility>

#include "base/parallel.hpp"
#include "base/signals.hpp"
#include "base/system.hpp"
#include "subject/program/check_runs.hpp"
#include "subject/program/outputs/not_finite.hpp"
#include "subject/program/parts.hpp"
#include "subject/program/real_run.hpp"
#include "subject/program/referee.hpp"
#include "subject/program/task.hpp"
#include "subject/program/trace/suspects.hpp"

namespace culab {
namespace {

constexpr double most_tracing_cost = 3;  // Of a real run, in seconds.
constexpr const char* all_of_cuda = "Anything that it does with CUDA";

bool is_lack_of_space(const std::error_code& code) {
  return code == std::errc::no_space_on_device || code == std::errc::file_too_large ||
         code.value() == EDQUOT;
}

/// The tool turns a signal into an exit code of its own.
bool dies_only_under_tool(const Watched& run, const Watched& traced) {
  return !run.exit.ok() &&
         (traced.timed_out || (traced.exit.signal == 0 && !end_alike(run, traced)));
}

/// `runs_alone` tells that it was seen to run well without the tool.
Incident death_under_tool(const Watched& run, bool runs_alone) {
  const Strings errors = split(trimmed(run.err), '\n');
  const std::string death =
      fmt::format("program {}.{}", describe(run.exit),
                  errors.empty() ? "" : " It said: \"" + errors.back() + "\".");
  return {
      Symptom::process_died,
      runs_alone
          ? "This happens only under the tool: the " + death +
                " The tool needs much more GPU memory than the program alone; try a smaller input."
          : "The " + death};
}

void add_to_environment(os::Command& command, const std::string& entry) {
  const std::string name = entry.substr(0, entry.find('=')), value = entry.substr(name.size() + 1);
  if (name.starts_with("LD_")) {
    prepend_to_variable(command, name, value);
  } else {
    set_variable(command, name, value);
  }
}

class ProgramExecutor : public Executor {
 public:
  explicit ProgramExecutor(ProgramTask task)
      : task_(std::move(task)),
        executable_(executable_for(task_)),
        command_(command_for(task_, executable_)),
        input_(input_for(task_)),
        checks_(task_, input_),
        referee_(task_),
        obstacle_(find_obstacle()) {}

  void prepare(const std::vector<Params>& sets,
               const std::function<void(std::size_t)>& ready) override {
    os::on_all_cores(sets.size(), [&](std::size_t index) {
      executable_for({task_.step, task_.program, sets[index], task_.variant, task_.station});
      ready(index);
    });
  }

  Attempt attempt(const Job& job) override {
    if (job.mode == Mode::verify) return judge_against_reference(job);
    if (is_for_pass(job.mode)) return check(job);
    if (job.trial)
      return {{.rows = {obstacle_.value_or(Evidence{}).postponed ? *obstacle_
                                                                 : referee_.try_candidate(job)}}};
    task_.show(checked_ ? "the real run" : "");
    Attempt attempt;
    attempt.rows = {measure(job)};
    return attempt;
  }

 private:
  [[nodiscard]] bool has_gpu() const { return !task_.station.gpu->cards.empty(); }
  [[nodiscard]] Evidence blank_row() const;
  [[nodiscard]] std::optional<Evidence> find_obstacle() const;
  void give_up(const std::system_error& error);

  Attempt judge_against_reference(const Job& job);
  Attempt check(const Job& job);
  Attempt make_check_run(const Job& job);
  Attempt run_changed(const Job& job);
  Attempt trace(const Job& job);
  [[nodiscard]] Attempt tell_of(const CheckRun& run, Evidence row) const;
  void make_real_run_first();

  Evidence measure(const Job& job);
  void make_real_run(const Job& job);
  void add_trace(const Job& job, Evidence& row) const;

  ProgramTask task_;
  const Executable& executable_;
  os::Command command_;
  StandardInput input_;
  CheckRuns checks_;
  Referee referee_;
  std::optional<Evidence> obstacle_;         // The row, if the program cannot be run.
  std::string refusal_;                      // Why there can be no more check runs.
  std::optional<Tracing> checked_, traced_;  // The traced check run, and the traced real one.
  std::optional<RealRun> real_;              // The last.
  bool real_is_untold_ = false;              // A check run needed it, and no job has had it yet.
  std::optional<os::TemporaryFolder> earlier_files_;
};

Evidence ProgramExecutor::blank_row() const {
  Evidence row{task_.variant};
  row.program = Observed{.compiler_warnings =
                             read_compiler_warnings(executable_.warnings, task_.program.folder)};
  return row;
}

std::optional<Evidence> ProgramExecutor::find_obstacle() const {
  Evidence row{task_.variant};
  if (!executable_.failure.empty()) {
    row.incidents = {{Symptom::not_compiled, "It does not compile with these values."}};
    row.output = executable_.failure;
  } else if (executable_.needs_gpu && !has_gpu()) {
    row = blank_row();
    row.incidents = {{Symptom::cannot_run, task_.station.gpu->problem}};
  } else if (os::file_stamp(executable_.command.back()) != executable_.stamp) {
    row.incidents = {{Symptom::gave_up,
                      "Its file was replaced or removed during the run. Put it back and add "
                      "--resume, or run again."}};
    row.postponed = true;
  } else {
    return std::nullopt;
  }
  return row;
}

void ProgramExecutor::give_up(const std::system_error& error) {
  const bool postponed = is_lack_of_space(error.code());
  const std::string text =
      fmt::format("It could not be run: {}{}.", error.what(),
                  postponed ? "; make room there or set TMPDIR, and add --resume" : "");
  obstacle_ = {
      .variant = task_.variant, .incidents = {{Symptom::gave_up, text}}, .postponed = postponed};
}

Attempt ProgramExecutor::judge_against_reference(const Job& job) {
  return {{.rows = {obstacle_ || real_ ? Evidence{task_.variant} : referee_.judge(job)}}};
}

Attempt ProgramExecutor::check(const Job& job) {
  Attempt attempt;
  if (obstacle_) attempt.refusal = "it could not be run.";
  if (obstacle_ || !has_gpu()) return attempt;
  if (refusal_.empty()) refusal_ = why_no_check_runs(task_.program);
  try {
    if (refusal_.empty()) attempt = make_check_run(job);
  } catch (const NeedsInput&) {
    make_real_run_first();
    return check(job);
  } catch (const ChecksStopped& stopped) {
    refusal_ = stopped.what();
  } catch (const std::system_error& error) {
    // Before the real run, the row can still be put off until there is room.
    if (!real_ && is_lack_of_space(error.code())) give_up(error);
    refusal_ = fmt::format("a check run could not be made: {}.", error.what());
  } catch (const os::Interrupted&) {
    if (!checked_ && !real_) throw;
    refusal_ = "culab was interrupted.";
  }
  attempt.refusal = refusal_;
  return attempt;
}

Attempt ProgramExecutor::make_check_run(const Job& job) {
  const double start = os::now();
  Attempt attempt;
  if (job.mode == Mode::trace) {
    attempt = trace(job);
  } else if (job.mode == Mode::explain) {
    attempt.rows = {explain_program(checks_, command_, *checked_->trace, job)};
    attempt.rows[0].variant = task_.variant;
  } else {
    attempt = run_changed(job);
  }
  attempt.folder = command_.folder;
  attempt.cost = os::now() - start;
  return attempt;
}

/// Under the job's tool or, without one, with the checks that its environment asks for.
Attempt ProgramExecutor::run_changed(const Job& job) {
  os::Command command = command_;
  command.arguments = concat(job.tool, command.arguments);
  Listeners listeners{.seen_enough = job.seen_enough};
  SuspectReader reader;
  if (job.tool.empty()) {
    inject_into_cuda(command);
    listeners.event = [&](const Ring::Entry& entry) { reader.add(entry); };
  }
  for (const std::string& entry : job.environment) add_to_environment(command, entry);

  const CheckRun run = checks_.run(job.title, command, job.limit, listeners, job.tool_folders);
  Attempt attempt = tell_of(run, {task_.variant});
  attempt.suspects = reader.finish();
  if (!reader.problem().empty()) {
    attempt.rows[0].incidents = {{Symptom::gave_up, reader.problem() + "."}};
  } else if (run.outputs &&
             (checked_ ? dies_only_under_tool(run, checked_->run) : !run.exit.ok())) {
    attempt.rows[0].incidents = {death_under_tool(run, checked_.has_value())};
  }
  return attempt;
}

Attempt ProgramExecutor::trace(const Job& job) {
  Tracer tracer(task_, INFINITY);
  os::Command command = command_;
  Listeners listeners;
  tracer.attach(command, listeners);
  const CheckRun run = checks_.run(job.title, command, job.limit, listeners);
  checked_ = tracer.finish(run);
  if (!checked_->problem.empty() && !executable_.needs_gpu)
    throw ChecksStopped(
        "the program could not be traced, so culab cannot tell its own kernels from those of "
        "libraries.");
  Evidence row{.variant = task_.variant, .program = Observed{}};
  take_trace(*checked_, nullptr, row);
  return tell_of(run, std::move(row));
}

Attempt ProgramExecutor::tell_of(const CheckRun& run, Evidence row) const {
  Attempt attempt;
  row.output = run.err + run.out;
  attempt.rows = {std::move(row)};
  attempt.started = {task_.variant};
  if (run.timed_out) attempt.lost = Incident{Symptom::timed_out};
  attempt.seconds = run.seconds();
  attempt.outputs = run.outputs;
  return attempt;
}

/// For a program that reads what is typed or piped as it goes. Its check runs then get that input,
/// and the earlier version of each file that it changed.
void ProgramExecutor::make_real_run_first() {
  try {
    const os::Path layer =
        task_.program.safe_to_rerun ? os::Path() : earlier_files_.emplace().path();
    checks_.start_from(layer);
    real_ = run_for_real(task_, command_, input_, time_limit(task_.step.experiment), {}, layer);
  } catch (const std::system_error& error) {
    return give_up(error);
  }
  real_is_untold_ = true;
  const std::string& unrecorded = real_->watched.refused;
  refusal_ = unrecorded.empty() ? input_.why_not_repeatable()
                                : explain_refusal_of("the real run", unrecorded);
}

/// The first is traced, unless a check run has been to its end.
void ProgramExecutor::make_real_run(const Job& job) {
  const Experiment& experiment = task_.step.experiment;
  std::optional<double> tracing_cost;
  if (has_gpu() && !task_.program.once && job.mode != Mode::profile && !real_ &&
      (!checked_ || checked_->run.timed_out))
    tracing_cost = experiment.quick || experiment.thorough ? INFINITY : most_tracing_cost;
  real_ = run_for_real(task_, command_, input_, job.limit, tracing_cost);
  if (real_->tracing) traced_ = real_->tracing;
}

void ProgramExecutor::add_trace(const Job& job, Evidence& row) const {
  const auto miss = [&](const std::string& why, bool optional) {
    row.not_checked.push_back({trace_check, all_of_cuda, why, optional});
  };
  if (traced_) return take_trace(*traced_, nullptr, row);
  if (!has_gpu()) return miss("there is no GPU.", !executable_.names_cuda);
  if (task_.program.once || job.mode == Mode::profile)
    return miss("the program was to run only once, and tracing takes an extra run.", true);
  if (!checked_)
    return miss(refusal_ + " --quick traces the real run instead of an extra one.", false);
  take_trace(*checked_, real_ ? &real_->watched : nullptr, row);
  if (executable_.needs_gpu && !row.program->trace && find_required_gap(row) == nullptr)
    miss("its traced run made no call to CUDA.", false);
}

Evidence ProgramExecutor::measure(const Job& job) {
  bool ran = std::exchange(real_is_untold_, false);
  try {
    if (!ran && !obstacle_) make_real_run(job);
    ran = true;
  } catch (const std::system_error& error) {
    give_up(error);
  } catch (const os::Interrupted&) {
    if (!checked_ && !real_) throw;
  }
  if (obstacle_) return *obstacle_;

  const os::Uninterrupted until_it_is_reported;
  Evidence row = blank_row();
  add_trace(job, row);
  row.program->input = input_.summary();
  if (task_.program.outputs == Strings{}) row.output_digests = OutputDigests{};
  if (real_) describe_ending(task_, *real_, row);
  if (!ran)
    row.incidents.push_back({Symptom::interrupted, "It was interrupted before its real run."});
  if (ran && real_->watched.ended_well() && row.program->ending.empty())
    describe_time(task_, *real_, row);
  if (real_ && find_incident(row, Symptom::not_finite) == nullptr) {
    if (const auto incident =
            find_printed_nan(row.output + "\n" + row.program->errors, executable_.command.back()))
      row.incidents.push_back(*incident);
  }
  row.postponed = find_incident(row, Symptom::interrupted) != nullptr && os::interrupted();
  return row;
}

}  // namespace

std::unique_ptr<Executor> program_executor(const ProgramTask& task) {
  return std::make_unique<ProgramExecutor>(task);
}

}  // namespace culab
