// Why a variant or a case cannot go on, and CUDA's errors in plain words.
#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>

#include "model/run.hpp"

namespace culab {

struct Failure : std::runtime_error {
  Failure(Status status, const std::string& message, cudaError_t cuda_error = cudaSuccess)
      : std::runtime_error(message), status(status), cuda_error(cuda_error) {}

  Status status;
  cudaError_t cuda_error;
  bool out_of_bounds = false;
};

/// Throws a Failure unless the call succeeded.
void check(cudaError_t error, const char* during);

/// The error's name and text, and a sentence on its usual cause.
std::string explain(cudaError_t error);

bool is_architecture_error(cudaError_t error);

/// Names both architectures, and the flag to rebuild with.
std::string explain_architecture(const Strings& built_for, const Card& card);

}  // namespace culab
