#include "passes/suspicion.hpp"

#include <utility>

namespace culab {

void confirm_suspicion(Supervisor& supervisor, const Step& step, const Job& job, Result& result) {
  const auto finding = std::exchange(result.suspicion, {});
  if (!finding || result.status != Status::ok) return;
  supervisor.stop_worker();
  const Result decoy =
      supervisor.run(step, job_for_one(job, result.variant, Mode::decoy)).results.at(0);
  supervisor.stop_worker();
  if (decoy.ignores_inputs || decoy.status == Status::skipped) return;

  result.findings.push_back(*finding);
  if (finding->severity == Severity::error) mark_failed(result, Status::wrong, finding->message);
}

}  // namespace culab
