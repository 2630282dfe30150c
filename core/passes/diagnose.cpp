#include "passes/diagnose.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/system.hpp"
#include "build/toolkit.hpp"
#include "execute/attempt.hpp"
#include "passes/sanitizer.hpp"

namespace culab {
namespace {

constexpr double least_sanitizer_limit = 30;  // Code runs many times slower under the tool.

}  // namespace

std::vector<SanitizerPass> passes_for(const Experiment& experiment, const Result& result) {
  const bool ran = result.status != Status::skipped && result.status != Status::timeout;
  if (!ran || !on_device(experiment.subject, result.variant)) return {};
  std::vector<SanitizerPass> passes = experiment.sanitize;
  const auto put_first = [&](SanitizerPass pass) {
    if (std::ranges::count(passes, pass) == 0) passes.insert(passes.begin(), pass);
  };
  const bool thorough = experiment.thorough && result.status == Status::ok;
  if (thorough) put_first(SanitizerPass::initcheck);
  if (thorough) put_first(SanitizerPass::racecheck);
  if (thorough || result.memory_fault) put_first(SanitizerPass::memcheck);
  return passes;
}

std::string try_sanitizer(const os::Path& tool, const Strings& environment) {
  const Sanitizer sanitizer(tool, SanitizerPass::memcheck, false);
  WorkerProcess worker({"test"}, {sanitizer.command(), environment});
  std::string problem;
  try {
    problem = worker.receive(os::now(), least_sanitizer_limit).probe.value_or(Probe{}).problem;
    worker.let_finish(least_sanitizer_limit);
  } catch (const WorkerLost& lost) {
    problem = lost.what();
  }
  worker.drain();
  const Diagnosis diagnosis = sanitizer.diagnosis({}, worker.output.text());
  return sanitizer.started() ? trimmed(diagnosis.problem + " " + problem) : diagnosis.problem;
}

Diagnosis diagnose(const Step& step, const Job& job, SanitizerPass pass,
                   const Strings& environment) {
  const auto tool = find_sanitizer();
  if (!tool) return {pass, {}, sanitizer_not_found};

  const Sanitizer sanitizer(*tool, pass, step.experiment.thorough);
  const double limit = std::max(step.experiment.timeout, least_sanitizer_limit);
  WorkerProcess worker({"serve", step.plugin.path}, {sanitizer.command(), environment});
  const Attempt attempt = attempt_job(worker, job, limit, {});
  const bool finished =
      std::ranges::count(attempt.results, Status::timeout, &Result::status) == 0 &&
      worker.let_finish(limit);

  Diagnosis diagnosis =
      sanitizer.diagnosis({}, attempt.results.empty() ? "" : attempt.results[0].output);
  if (!finished) {
    diagnosis.problem =
        fmt::format("It did not finish within {}.", format_quantity(limit, Unit::seconds));
  } else if (sanitizer.started() &&
             std::ranges::all_of(diagnosis.complaints, &Complaint::doubtful) &&
             !attempt.results.empty() && attempt.results[0].status != Status::ok) {
    diagnosis.problem = trimmed(fmt::format(
        "{} The variant did not {} under the tool. {}", diagnosis.problem,
        attempt.started.empty() ? "start" : "run to its end", attempt.results[0].message));
  }
  return diagnosis;
}

}  // namespace culab
