// Fills memory with values that no right result has.

#include <map>
#include <mutex>

#include "injected/checks/check.hpp"
#include "trace/driver.hpp"

namespace culab::injected {
namespace {

class AllocationPoisoner : public CallCheck {
 public:
  void after(const DriverCall& call) override {
    constexpr unsigned char poison = 0xFF;
    const bool pitched = call.is("cuMemAllocPitch");
    const bool in_stream = call.is("cuMemAllocAsync", "cuMemAllocFromPoolAsync");
    if (!(pitched || in_stream || call.is("cuMemAlloc")) || !call.succeeded()) return;
    const std::uint64_t bytes = pitched ? call.result(1) * call.word(3) : call.word(1);
    CUstream stream =
        in_stream ? stream_in(call.data, call.is("cuMemAllocAsync") ? 2 : 3) : CU_STREAM_LEGACY;
    DRIVER(cuMemsetD8Async)(call.result(0), poison, bytes, stream);
    if (!in_stream) DRIVER(cuStreamSynchronize)(stream);
  }
};

class ResultSpoiler : public CallCheck {
 public:
  /// Not NaN, which passes a test such as `error > bound`.
  void before(const DriverCall& call) override {
    constexpr unsigned char large = 0x5A;
    if (!call.work || call.work->kind != WorkKind::copy) return;
    const std::vector<MemoryUse> uses = call.work->uses();
    const auto is_on_gpu = [](const MemoryUse& use) {
      return use.allocation.bytes > 0 && !use.allocation.host_sees;
    };
    if (uses[0].address != 0 && !is_on_gpu(uses[0]) && is_on_gpu(uses[1]))
      DRIVER(cuMemsetD8Async)(uses[1].address, large, uses[1].bytes, call.work->stream);
  }
};

/// Each thread fills every 256th word of its block's shared memory.
constexpr const char* fill_shared_memory = R"(
.version 6.0
.target sm_60
.address_size 64
.extern .shared .align 4 .b8 memory[];
.visible .entry fill() {
  .reg .u32 at, end;
  .reg .pred more;
  mov.u32 end, %dynamic_smem_size;
  mov.u32 at, memory;
  add.u32 end, end, at;
  { .reg .u32 thread; mov.u32 thread, %tid.x; mad.lo.u32 at, thread, 4, at; }
again:
  st.volatile.shared.u32 [at], 0xFFFFFFFF;
  add.u32 at, at, 1024;
  setp.lt.u32 more, at, end;
  @more bra again;
  ret;
})";

/// Shared memory keeps what the last kernel left, so the first blocks of the next one find this.
class SharedPoisoner : public CallCheck {
 public:
  explicit SharedPoisoner(std::string symbol) : symbol_(std::move(symbol)) {}

  void before(const DriverCall& call) override {
    constexpr unsigned threads = 256, most_launches = 50;
    if (!call.work || call.work->kind != WorkKind::kernel) return;
    if (!symbol_.empty() && symbol_ != call.work->symbol) return;
    const std::lock_guard lock(mutex_);
    if (launches_[call.work->symbol]++ >= most_launches) return;
    CUdevice device = 0;
    int multiprocessors = 0, bytes = 0;
    DRIVER(cuCtxGetDevice)(&device);
    DRIVER(cuDeviceGetAttribute)(&multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
                                 device);
    DRIVER(cuDeviceGetAttribute)
    (&bytes, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, device);
    CUfunction& fill = kernels_[call.data.contextUid];
    if (CUmodule module = nullptr; fill == nullptr) {
      if (DRIVER(cuModuleLoadData)(&module, fill_shared_memory) != CUDA_SUCCESS) return;
      DRIVER(cuModuleGetFunction)(&fill, module, "fill");
      DRIVER(cuFuncSetAttribute)(fill, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes);
    }
    // Otherwise the program's kernel is loaded between the two launches, which can clear the
    // memory.
    int registers = 0;
    CUfunction loaded = call.work->kernel;
    DRIVER(cuKernelGetFunction)(&loaded, reinterpret_cast<CUkernel>(call.work->kernel));
    DRIVER(cuFuncGetAttribute)(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, loaded);
    DRIVER(cuLaunchKernel)
    (fill, 2 * multiprocessors, 1, 1, threads, 1, 1, bytes, call.work->stream, nullptr, nullptr);
  }

 private:
  std::string symbol_;  // Empty for every kernel.
  std::mutex mutex_;
  std::map<std::string, unsigned> launches_;
  std::map<std::uint32_t, CUfunction> kernels_;  // By context.
};

}  // namespace

std::unique_ptr<CallCheck> spoil_results() {
  return std::make_unique<ResultSpoiler>();
}

std::unique_ptr<CallCheck> poison_allocations() {
  return std::make_unique<AllocationPoisoner>();
}

std::unique_ptr<CallCheck> poison_shared_memory(const char* symbol) {
  return std::make_unique<SharedPoisoner>(symbol);
}

}  // namespace culab::injected
