#include "worker/gpu.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <future>

#include "worker/failure.hpp"
#include "worker/kernels.hpp"

namespace culab {
namespace {

std::string version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

int driver_version() {
  int version = 0;
  cudaDriverGetVersion(&version);
  return version;
}

/// CUDA gives one error for a missing driver and an old one; the driver's version tells them apart.
std::string explain_absence(cudaError_t error) {
  if (error == cudaErrorInsufficientDriver && driver_version() == 0) {
    return "No NVIDIA driver is installed. If this machine has an NVIDIA GPU, install its driver, "
           "which under WSL2 means the Windows driver; in a container, pass the GPU in, as with "
           "docker run --gpus all.";
  }
  if (error == cudaErrorInsufficientDriver) {
    return fmt::format(
        "The NVIDIA driver is too old: it supports CUDA {}, and culab was built with {}. Update "
        "the driver, or rebuild with an older toolkit.",
        version_text(driver_version()), version_text(CUDART_VERSION));
  }
  if (error != cudaErrorNoDevice) return "CUDA cannot start: " + describe_error(error);
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible == nullptr) return "The driver finds no GPU. Check that nvidia-smi lists one.";
  return fmt::format(
      "No GPU is visible with CUDA_VISIBLE_DEVICES='{}'. Unset it, or name a GPU that nvidia-smi "
      "lists.",
      visible);
}

int count_gpus() {
  int count = 0;
  const cudaError_t error = cudaGetDeviceCount(&count);
  if (error != cudaSuccess) throw Failure(Symptom::cannot_run, explain_absence(error));
  return count;
}

cudaDeviceProp properties_of(int device) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device), "reading the GPU's properties");
  return properties;
}

std::string bus_address() {
  std::array<char, 32> address{};
  cudaDeviceGetPCIBusId(address.data(), address.size(), 0);
  return address.data();
}

Card describe(int device, const cudaDeviceProp& properties) {
  const auto read = [&](cudaDeviceAttr attribute) {
    int value = 0;
    cudaDeviceGetAttribute(&value, attribute, device);
    return value;
  };
  Card card = describe_card(properties, 1e3 * read(cudaDevAttrClockRate),
                            1e3 * read(cudaDevAttrMemoryClockRate));
  card.fp64_slowdown = read(cudaDevAttrSingleToDoublePrecisionPerfRatio);
  card.cuda = version_text(driver_version());
  return card;
}

}  // namespace

Probe probe_gpus() {
  Probe probe;
  try {
    for (int device = 0, count = count_gpus(); device < count; ++device) {
      probe.cards.push_back(describe(device, properties_of(device)));
    }
  } catch (const Failure& failure) {
    probe.problem = failure.what();
  }
  return probe;
}

Gpu::Gpu() {
  count_gpus();
  const cudaDeviceProp properties = properties_of(0);
  card_ = describe(0, properties);

  // NVML starts while the context is made: both are slow.
  const std::string address = bus_address();
  auto sensors = std::async(
      std::launch::async, [&] { return std::make_unique<Sensors>(uuid_of(properties), address); });
  cudaError_t error = cudaStreamCreate(&stream_);
  if (error == cudaSuccess) error = launch_empty(stream_);
  if (error == cudaSuccess) error = cudaDeviceSynchronize();
  sensors_ = sensors.get();

  if (is_architecture_error(error)) {
    throw Failure(Symptom::gave_up, "culab itself cannot run on this GPU. " +
                                        explain_architecture(worker_architectures(), card_));
  }
  if (error != cudaSuccess)
    throw Failure(Symptom::cannot_run, "The GPU cannot be used: " + describe_error(error));
  add_readings(card_, *sensors_);
  free_at_first_ = free_gpu_memory();
}

double Gpu::memory_taken() const {
  const double free = free_gpu_memory();
  return free > 0 ? free_at_first_ - free : 0;
}

double free_gpu_memory() {
  std::size_t free = 0, total = 0;
  if (cudaMemGetInfo(&free, &total) != cudaSuccess) cudaGetLastError();
  return static_cast<double>(free);
}

void synchronize() {
  check(cudaDeviceSynchronize(), "work on the GPU");
}

}  // namespace culab
