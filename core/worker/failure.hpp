// Why a variant or a case cannot go on, and CUDA's errors in plain words.
#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>

#include "model/run.hpp"

namespace culab {

struct Failure : std::runtime_error {
  Failure(Symptom symptom, const std::string& message, cudaError_t cuda_error = cudaSuccess)
      : std::runtime_error(message), symptom(symptom), cuda_error(cuda_error) {}

  [[nodiscard]] Failure reworded(const std::string& message) const {
    Failure other = *this;
    static_cast<std::runtime_error&>(other) = std::runtime_error(message);
    return other;
  }

  /// Whether nothing that runs after it in this process can be trusted. Stray writes may have gone
  /// on into anything, and a thread may still be writing.
  [[nodiscard]] bool ruins_worker() const {
    return symptom == Symptom::overrun || symptom == Symptom::changed_input ||
           symptom == Symptom::late_work;
  }

  Symptom symptom;
  std::string advice;  // As an incident's.
  cudaError_t cuda_error = cudaSuccess;
  Occasion occasion = Occasion::first_run;
  SourceLine place;
  bool short_of_memory = false;
};

/// It skips the variants that need the memory.
Failure lack_of_memory(const std::string& message);

/// Throws a Failure unless the call succeeded.
void check(cudaError_t error, const char* during);

/// The error's name and text; a sentence on its usual cause, if it has one; and both.
std::string name_error(cudaError_t error);
std::string_view usual_cause(cudaError_t error);
std::string describe_error(cudaError_t error);

bool is_refused_launch(const Failure& failure);

bool is_architecture_error(cudaError_t error);

/// Names both architectures, and the flag to rebuild with.
std::string explain_architecture(const Strings& built_for, const Card& card);

}  // namespace culab
