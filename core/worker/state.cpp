#include "worker/state.hpp"

#include <fmt/format.h>

#include "worker/timing/tracer.hpp"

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

Incident WorkerState::incident_for(const Failure& failure) {
  ruined |= failure.ruins_worker();
  broken |= failure.symptom == Symptom::late_work;
  // Only a fault outlasts being cleared.
  const cudaError_t fault = gpu_ ? cudaDeviceSynchronize() : cudaSuccess,
                    error = failure.cuda_error;
  if (gpu_) cudaGetLastError();
  if (fault != cudaSuccess) {
    ruined = broken = true;
    return {Symptom::gpu_fault, "The GPU faulted with " + name_error(fault),
            std::string(usual_cause(fault))};
  }
  if (error == cudaSuccess)
    return {failure.symptom, failure.what(), failure.advice, failure.occasion, failure.place};
  if (gpu_ && is_architecture_error(error))
    return {Symptom::gave_up,
            "The plugin has no code for this GPU. " +
                explain_architecture(library.info.build.architectures, gpu_->card())};
  if (const Probe probe = gpu_ ? Probe{} : probe_gpus(); !probe.problem.empty())
    return {Symptom::cannot_run, "The plugin called CUDA. " + probe.problem};
  if (const std::string shape = take_refused_shape(); is_refused_launch(failure) && !shape.empty())
    return {Symptom::launch_refused,
            fmt::format("CUDA refused a launch, since {}: {}", shape, name_error(error))};
  return {is_refused_launch(failure) ? Symptom::launch_refused : Symptom::call_failed,
          fmt::format("CUDA refused {}: {}", failure.what(), name_error(error)),
          std::string(usual_cause(error))};
}

}  // namespace culab
