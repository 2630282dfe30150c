#include "trace/cupti.hpp"

#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <cstdlib>

namespace culab {
namespace {

void* library = nullptr;
std::size_t (*next_buffer_bytes)() = nullptr;

void lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *size = next_buffer_bytes();
  *buffer = static_cast<std::uint8_t*>(std::calloc(*size, 1));
  *most_records = 0;
}

Record convert_copy(const auto& copy) {
  return {.start = copy.start,
          .end = copy.end,
          .order = copy.correlationId,
          .stream = copy.streamId,
          .copy = true,
          .bytes = copy.bytes,
          .bytes_to_gpu = copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD ? copy.bytes : 0,
          .bytes_to_host = copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH ? copy.bytes : 0,
          .pageable = copy.srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ||
                      copy.dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE,
          .graph = copy.graphId != 0};
}

}  // namespace

bool open_cupti() {
  const auto open = [](const std::string& path) {
    library = ::dlopen(path.c_str(), RTLD_LAZY);
    return library != nullptr;
  };
  const char* chosen = std::getenv("CULAB_CUPTI");
  if (chosen != nullptr && *chosen != '\0') return open(chosen);
  // By its bare name first, which gives the copy that a framework has loaded already.
  const std::string major = std::to_string(CUDART_VERSION / 1000), name = "libcupti.so." + major;
  // The command that pip installs says where NVIDIA's Python packages are.
  const char* packages = std::getenv("CULAB_NVIDIA_PACKAGES");
  const auto open_in_package = [&](const std::string& package) {
    return packages != nullptr && open(packages + ("/" + package + "/lib/" + name));
  };
  return open(name) || open_in_package("cu" + major) || open_in_package("cuda_cupti") ||
         open(CULAB_CUPTI_FOLDER "/" + name) || open("/usr/local/cuda/lib64/" + name) ||
         open("/usr/local/cuda/extras/CUPTI/lib64/" + name);
}

void* find_in_cupti(const char* function) {
  return ::dlsym(library, function);
}

CUptiResult record_gpu_work(CUpti_BuffersCallbackCompleteFunc deliver,
                            std::size_t (*buffer_bytes)()) {
  next_buffer_bytes = buffer_bytes;
  CUptiResult status = CUPTI(cuptiActivityRegisterCallbacks)(lend_buffer, deliver);
  for (const auto kind : kinds_of_gpu_work) {
    if (status == CUPTI_SUCCESS) status = CUPTI(cuptiActivityEnable)(kind);
  }
  return status;
}

std::string explain_refusal(CUptiResult status) {
  if (status == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
    return "another tool, such as a profiler, is already using CUPTI";
  if (status == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES)
    return "this machine lets only administrators read GPU performance counters "
           "(ERR_NVGPUCTRPERM). Run as root, and give a container --cap-add=SYS_ADMIN; or put "
           "'options nvidia NVreg_RestrictProfilingToAdminUsers=0' in "
           "a file in /etc/modprobe.d, and reboot. Under WSL2, allow them in the NVIDIA Control "
           "Panel";
  const char* name = "an unknown error";
  CUPTI(cuptiGetResultString)(status, &name);
  return std::string("CUPTI refused with ") + name;
}

void require(CUptiResult status) {
  if (status != CUPTI_SUCCESS) throw Refused(explain_refusal(status));
}

/// Later versions of these records only add fields after the ones read here.
Record convert(const CUpti_Activity& activity) {
  if (activity.kind == CUPTI_ACTIVITY_KIND_MEMCPY)
    return convert_copy(reinterpret_cast<const CUpti_ActivityMemcpy5&>(activity));
  if (activity.kind == CUPTI_ACTIVITY_KIND_MEMCPY2)
    return convert_copy(reinterpret_cast<const CUpti_ActivityMemcpyPtoP4&>(activity));
  if (activity.kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    const auto& set = reinterpret_cast<const CUpti_ActivityMemset4&>(activity);
    return {.start = set.start,
            .end = set.end,
            .order = set.correlationId,
            .stream = set.streamId,
            .bytes = set.bytes,
            .graph = set.graphId != 0};
  }
  const auto& kernel = reinterpret_cast<const CUpti_ActivityKernel9&>(activity);
  return {.start = kernel.start,
          .end = kernel.end,
          .order = kernel.correlationId,
          .stream = kernel.streamId,
          .graph = kernel.graphId != 0,
          .kernel = kernel.name,
          .grid = {kernel.gridX, kernel.gridY, kernel.gridZ},
          .block = {kernel.blockX, kernel.blockY, kernel.blockZ},
          .registers = kernel.registersPerThread,
          .shared_bytes = kernel.staticSharedMemory + kernel.dynamicSharedMemory};
}

}  // namespace culab
