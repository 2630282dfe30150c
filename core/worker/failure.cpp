#include "worker/failure.hpp"

#include <fmt/format.h>

#include "model/cuda_errors.hpp"

namespace culab {
std::string_view usual_cause(cudaError_t error) {
  switch (static_cast<int>(error)) {
    case cudaErrorInvalidValue:
    case cudaErrorInvalidConfiguration:
      return "After a launch this means an invalid launch configuration: more than 1,024 threads "
             "in a block, "
             "an empty or oversized grid, or too much shared memory. Otherwise an argument was out "
             "of range.";
    case cudaErrorLaunchOutOfResources:
      return "The block needs more registers than a multiprocessor has. Use fewer threads in a "
             "block, or __launch_bounds__.";
    case cudaErrorMemoryAllocation: return "The GPU has too little free memory for this.";
    case cudaErrorIllegalAddress:
      return "A kernel used a null, freed or host pointer, or an index far out of range.";
    case cudaErrorMisalignedAddress:
      return "A kernel cast a pointer to a wider type at an address that is not a multiple of that "
             "type's size.";
    case cudaErrorLaunchFailure:
      return "A kernel hit an exception, such as a trap, a double free, or shared memory out of "
             "range.";
    case cudaErrorAssert: return "An assert in a kernel failed; the output says which.";
    case cudaErrorIllegalInstruction:
    case cudaErrorInvalidPc:
    case cudaErrorHardwareStackError:
      return "A kernel overran its stack or called through a bad function pointer.";
    case cudaErrorInvalidAddressSpace:
      return "A kernel used an instruction on the wrong kind of memory, such as an atomic on a "
             "local variable.";
    case cudaErrorLaunchTimeout:
      return "A kernel ran longer than a GPU that drives a display allows. Split the work.";
    case error_contained:
      return "The GPU contained a fault, such as a bad access to another GPU's memory over NVLink, "
             "or a hardware error.";
    case error_tensor_memory_leak:
      return "A kernel ended without freeing the tensor memory that it had allocated.";
    case error_external_device:
      return "A device outside CUDA, for whose signal the GPU was waiting, reported an error.";
    case cudaErrorDevicesUnavailable:
      return "Another process holds this GPU in exclusive mode. Wait for it, or pick another with "
             "--devices.";
    case cudaErrorSystemDriverMismatch:
      return "The driver was updated while its old kernel module is still loaded. Reboot.";
    case cudaErrorStubLibrary:
      return "The toolkit's stub libcuda was loaded. Take its stubs folder out of LD_LIBRARY_PATH.";
    default: return "";
  }
}

Failure lack_of_memory(const std::string& message) {
  Failure failure(Symptom::cannot_run, message);
  failure.short_of_memory = true;
  return failure;
}

void check(cudaError_t error, const char* during) {
  if (error != cudaSuccess) throw Failure(Symptom::gave_up, during, error);
}

std::string name_error(cudaError_t error) {
  return fmt::format("{} ({}).", cudaGetErrorName(error), cudaGetErrorString(error));
}

std::string describe_error(cudaError_t error) {
  return trimmed(fmt::format("{} {}", name_error(error), usual_cause(error)));
}

bool is_refused_launch(const Failure& failure) {
  // CUDA 13 calls a bad shape an invalid value. These words are how the SDK, in plugins that are
  // already built, tells an error that it found after the run from one that a call returned.
  if (failure.cuda_error == cudaErrorInvalidValue)
    return failure.what() == std::string_view("a launch or CUDA call");
  return failure.cuda_error == cudaErrorInvalidConfiguration ||
         failure.cuda_error == cudaErrorLaunchOutOfResources ||
         failure.cuda_error == cudaErrorCooperativeLaunchTooLarge;
}

bool is_architecture_error(cudaError_t error) {
  return error == cudaErrorNoKernelImageForDevice || error == cudaErrorInvalidDeviceFunction ||
         error == cudaErrorUnsupportedPtxVersion || error == cudaErrorJitCompilationDisabled;
}

std::string explain_architecture(const Strings& built_for, const Card& card) {
  return fmt::format(
      "It was built for {}, and the {} is {}. Rebuild it with -DCMAKE_CUDA_ARCHITECTURES={} "
      "(CMake) or -arch={} (nvcc).",
      built_for.empty() ? "another architecture" : listed(built_for), card.name, card.architecture,
      card.architecture.substr(3), card.architecture);
}

}  // namespace culab
