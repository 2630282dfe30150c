// Finding and opening the GPU. A worker always uses the first one that it can see.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>

#include "model/protocol.hpp"
#include "worker/sensors.hpp"

namespace culab {

/// Makes no context.
Probe probe_gpus();

class Gpu {
 public:
  /// Makes the context and proves it with a kernel. Throws a Failure with the true reason.
  Gpu();

  [[nodiscard]] const Card& card() const { return card_; }
  [[nodiscard]] const Sensors& sensors() const { return *sensors_; }

  /// Where variants run. Work on the default stream is ordered with it, and so is timed too.
  [[nodiscard]] cudaStream_t stream() const { return stream_; }

  /// Bytes that were free when it was opened, and are not now.
  [[nodiscard]] double memory_taken() const;

 private:
  Card card_;
  std::unique_ptr<Sensors> sensors_;
  cudaStream_t stream_ = nullptr;
  double free_at_first_ = 0;
};

/// In bytes; 0 if CUDA does not say.
double free_gpu_memory();

/// Waits for all work, and throws a Failure if any of it faulted.
void synchronize();

// These three need no GPU.

std::string uuid_of(const cudaDeviceProp& properties);

/// Clocks are in hertz.
Card describe_card(const cudaDeviceProp& properties, double sm_clock, double memory_clock);

void add_readings(Card& card, const Sensors& sensors);

}  // namespace culab
