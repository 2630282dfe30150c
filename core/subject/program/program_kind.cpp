#include "subject/program/program_kind.hpp"

#include "base/error.hpp"
#include "build/program_files.hpp"
#include "subject/program/parts.hpp"
#include "subject/program/passes/passes.hpp"
#include "subject/program/read.hpp"

namespace culab {

void ProgramSubject::build(Step& step, Catalog& catalog) {
  has_reference_ = !program_.reference.empty() || step.experiment.tune;
  if (has_reference_ && program_.once)
    throw UsageError(
        "comparing with a reference and tuning both need several runs of each program; remove "
        "'once'");
  build_programs(program_, step, catalog);
}

std::unique_ptr<Executor> ProgramSubject::executor_for(const Step& step, const Job& job,
                                                       Station& station) {
  station.worker = {};
  if (!station.gpu) station.gpu = test_gpu_in_worker(station.environment);
  for (const Card& card : station.gpu->cards) station.on_card(card);
  return program_executor({step, program_, job.params, job.variants.at(0), station});
}

/// They come first, so that they find the files as the real run will.
Passes ProgramSubject::passes() const {
  if (program_.once) return {};
  const Pass note_digests = [chosen = program_.outputs](Bench& bench) {
    return note_outputs(bench, chosen);
  };
  std::vector<Pass> checks{
      trace_program,    check_accesses,       find_program_races,          try_schedules,
      sanitize_further, try_poison,           try_poison_in_shared_memory, compare_runs,
      note_digests,     read_program_counters};
  if (program_.has_python_kernels) checks.insert(checks.begin(), check_accesses_first);
  checks.emplace_back(has_reference_ ? judge_against_reference : compare_with_baseline);
  return {checks, {note_late_kernels}};
}

config::SubjectKind program_kind() {
  // With arguments, a name that is no file here may be one on PATH.
  const auto is_named_by = [](const os::Path& path, bool has_arguments) {
    return is_program_file(path) || (has_arguments && !exists(path));
  };
  const auto read = [](const config::SubjectNode& node, Step& step) {
    Program program = config::read_program(node, step.experiment.subject);
    if (program.once) step.experiment.measure.repeats = 1;
    if (!program.reference.empty()) step.experiment.baseline = program.reference;
    if (node.source.implied) step.experiment.timeout = 0;
    // Several programs cannot share a terminal, so they get what was piped in, as from a config.
    step.foreground =
        node.source.implied && program.reference.empty() && !node.source.in_background;
    if (node.source.implied && !step.foreground) program.input = read_piped_input();
    step.subject = std::make_shared<ProgramSubject>(std::move(program));
  };
  return {"program",
          {"args", "stdin", "stdin_file", "env", "metrics", "once", "safe_to_rerun", "reference",
           "outputs", "tolerance"},
          is_named_by,
          read};
}

}  // namespace culab
