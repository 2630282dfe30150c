#include "subject/program/program_kind.hpp"

#include "build/program_files.hpp"
#include "subject/program/parts.hpp"
#include "subject/program/passes/passes.hpp"
#include "subject/program/read.hpp"

namespace culab {

void ProgramSubject::build(Step& step, Catalog& catalog) {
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
  Passes passes{{trace_program, check_accesses, find_program_races, try_schedules, sanitize_further,
                 try_poison, try_poison_in_shared_memory, compare_runs, read_program_counters},
                {note_late_kernels}};
  if (program_.has_python_kernels)
    passes.before_measuring.insert(passes.before_measuring.begin(), check_accesses_first);
  return passes;
}

config::SubjectKind program_kind() {
  // With arguments, a name that is no file here may be one on PATH.
  const auto is_named_by = [](const os::Path& path, bool has_arguments) {
    return is_program_file(path) || (has_arguments && !exists(path));
  };
  const auto read = [](const config::SubjectNode& node, Step& step) {
    Program program = config::read_program(node, step.experiment.subject);
    if (program.once) step.experiment.measure.repeats = 1;
    step.foreground = node.source.implied;
    if (step.foreground) step.experiment.timeout = 0;
    step.subject = std::make_shared<ProgramSubject>(std::move(program));
  };
  return {"program",
          {"args", "stdin", "stdin_file", "env", "metrics", "once", "safe_to_rerun"},
          is_named_by,
          read};
}

}  // namespace culab
