#include "worker/state.hpp"

#include <fmt/format.h>

namespace culab {

const Gpu& WorkerState::gpu() {
  if (!gpu_ && !no_gpu_) {
    try {
      channel.send({.card = gpu_.emplace().card()});
      watched_at_ = os::now();
    } catch (const Failure& failure) {
      no_gpu_ = failure;
    }
  }
  if (!gpu_) throw *no_gpu_;
  return *gpu_;
}

Stopwatch& WorkerState::stopwatch() {
  return stopwatch_ ? *stopwatch_ : stopwatch_.emplace(gpu());
}

void WorkerState::watch_for_sharing() {
  if (!gpu_ || os::now() - watched_at_ < 1) return;
  watched_at_ = os::now();
  Card card = gpu_->card();
  card.shared = gpu_->sensors().shared();
  card.draws = gpu_->sensors().draws();
  if (card.shared || card.draws != gpu_->card().draws) channel.send({.card = card});
}

void WorkerState::record_failure(const Failure& failure, Result& result) {
  ruined |= failure.ruins_worker;
  mark_failed(result, failure.status, failure.what());
  const bool overran =
      failure.status == Status::wrong && failure.kind == FindingKind::out_of_bounds;
  result.memory_fault = overran && on_device(library.info, result.variant);
  const auto find = [&](FindingKind kind, const std::string& message, std::string_view remedy) {
    result.message = trimmed(fmt::format("{} {}", message, remedy));
    result.findings = {{kind, Severity::error, message, std::string(remedy)}};
  };

  // Only a fault outlasts being cleared.
  const cudaError_t fault = gpu_ ? cudaDeviceSynchronize() : cudaSuccess,
                    error = failure.cuda_error;
  if (fault != cudaSuccess) {
    ruined = true;
    result.status = Status::crashed;
    result.memory_fault = true;
    find(FindingKind::gpu_fault, "The GPU faulted with " + name_error(fault), usual_cause(fault));
  } else if (gpu_ && is_architecture_error(error)) {
    result.message = "The plugin has no code for this GPU. " +
                     explain_architecture(library.info.build.architectures, gpu_->card());
  } else if (const Probe probe = error == cudaSuccess || gpu_ ? Probe{} : probe_gpus();
             !probe.problem.empty()) {
    result.status = Status::skipped;
    result.message = "The plugin called CUDA. " + probe.problem;
  } else if (error != cudaSuccess) {
    find(is_refused_launch(failure) ? FindingKind::launch_refused : FindingKind::call_failed,
         fmt::format("CUDA refused {}: {}", failure.what(), name_error(error)), usual_cause(error));
  } else if (failure.status == Status::wrong || failure.kind == FindingKind::not_compiled) {
    result.findings = {{failure.kind, Severity::error, failure.what(), failure.remedy}};
  }
  if (gpu_) cudaGetLastError();
}

}  // namespace culab
