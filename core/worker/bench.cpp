#include "worker/bench.hpp"

#include <fmt/format.h>

namespace culab {

const Gpu& Bench::gpu() {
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

Stopwatch& Bench::stopwatch() {
  return stopwatch_ ? *stopwatch_ : stopwatch_.emplace(gpu());
}

void Bench::watch_for_sharing() {
  if (!gpu_ || os::now() - watched_at_ < 1) return;
  watched_at_ = os::now();
  Card card = gpu_->card();
  card.shared = gpu_->sensors().shared();
  if (card.shared) channel.send({.card = card});
}

void Bench::blame(const Failure& failure, Result& result) {
  result.status = failure.status;
  result.message = failure.what();
  result.verified = false;
  result.memory_fault = failure.out_of_bounds && on_device(library.info, result.variant);

  // Only a fault outlasts being cleared.
  if (const cudaError_t fault = gpu_ ? cudaDeviceSynchronize() : cudaSuccess;
      fault != cudaSuccess) {
    ruined = true;
    result.status = Status::crashed;
    result.message = "The GPU faulted with " + explain(fault);
    result.memory_fault = true;
  } else if (gpu_ && is_architecture_error(failure.cuda_error)) {
    result.message = "The plugin has no code for this GPU. " +
                     explain_architecture(library.info.build.architectures, gpu_->card());
  } else if (failure.cuda_error != cudaSuccess) {
    const Probe probe = gpu_ ? Probe{} : probe_gpus();
    result.message =
        fmt::format("CUDA refused {}: {}", failure.what(), explain(failure.cuda_error));
    if (!probe.problem.empty()) {
      result.status = Status::skipped;
      result.message = "The plugin called CUDA. " + probe.problem;
    }
  }
  if (gpu_) cudaGetLastError();
}

}  // namespace culab
