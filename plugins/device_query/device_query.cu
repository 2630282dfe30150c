// What the GPU is and what it allows, as the driver tells it.
#include <cstdio>
#include <culab/plugin.cuh>

namespace {

constexpr culab::Variant query{"query", "Asks the driver"};

constexpr culab::Metric multiprocessors{"multiprocessors", "Streaming multiprocessors"};
constexpr culab::Metric memory{"memory", "Global memory", culab::bytes};
constexpr culab::Metric peak_bandwidth{"peak_bandwidth", "What the memory bus could carry at most",
                                       culab::bytes_per_second};

using std::to_string;

int attribute(cudaDeviceAttr which) {
  int value = 0;
  culab::check(cudaDeviceGetAttribute(&value, which, 0));
  return value;
}

std::string amount(double value, const char* unit) {
  std::string text(64, '\0');
  text.resize(std::snprintf(text.data(), text.size(), "%.4g %s", value, unit));
  return value > 0 ? text : "not reported";
}

std::string size(std::size_t bytes) {
  const auto value = static_cast<double>(bytes);
  return bytes >= 1 << 30   ? amount(value / 0x1p30, "GiB")
         : bytes >= 1 << 20 ? amount(value / 0x1p20, "MiB")
         : bytes >= 1 << 10 ? amount(value / 0x1p10, "KiB")
                            : amount(value, "B");
}

std::string extents(const int* values, int count) {
  return to_string(values[0]) + (count > 1 ? " × " + extents(values + 1, count - 1) : "");
}

std::string yes_or_no(int flag) {
  return flag != 0 ? "yes" : "no";
}

std::string version(cudaError_t (*ask)(int*)) {
  int number = 0;
  culab::check(ask(&number));
  return to_string(number / 1000) + "." + to_string(number % 1000 / 10);
}

/// The driver does not tell this; it is a fact of each architecture.
std::string cores(const cudaDeviceProp& gpu) {
  int each = 0;
  switch (10 * gpu.major + gpu.minor) {
    case 70:
    case 72:
    case 75:
    case 80: each = 64; break;
    case 86:
    case 87:
    case 89:
    case 90:
    case 100:
    case 103:
    case 110:
    case 120:
    case 121: each = 128; break;
    default: return "not known for this architecture";
  }
  return to_string(each * gpu.multiProcessorCount) + " (" + to_string(each) +
         " in each multiprocessor)";
}

/// Two transfers each clock, across the whole bus.
double peak(const cudaDeviceProp& gpu) {
  return 2 * (attribute(cudaDevAttrMemoryClockRate) * 1e3) * gpu.memoryBusWidth / 8;
}

culab::Rows processor(const cudaDeviceProp& gpu) {
  return {
      {"Name", gpu.name, ""},
      {"Compute capability", to_string(gpu.major) + "." + to_string(gpu.minor),
       "Compile for it with -arch=sm_" + to_string(gpu.major) + to_string(gpu.minor)},
      {"CUDA of the driver", version(cudaDriverGetVersion),
       "The newest toolkit that it fully supports"},
      {"CUDA of the runtime", version(cudaRuntimeGetVersion), "The toolkit that built this plugin"},
      {"Multiprocessors", to_string(gpu.multiProcessorCount),
       "A block runs on one. A grid needs at least this many blocks to use them all"},
      {"FP32 cores", cores(gpu), "Single-precision operations that can start in one clock"},
      {"Peak clock", amount(attribute(cudaDevAttrClockRate) / 1e3, "MHz"),
       "Load and heat can lower it"}};
}

culab::Rows memories(const cudaDeviceProp& gpu) {
  return {{"Global memory", size(gpu.totalGlobalMem), "What cudaMalloc draws on"},
          {"Memory clock", amount(attribute(cudaDevAttrMemoryClockRate) / 1e3, "MHz"), ""},
          {"Bus width", amount(gpu.memoryBusWidth, "bits"), ""},
          {"Peak bandwidth", amount(peak(gpu) / 1e9, "GB/s"),
           "2 × clock × width. No kernel moves data through memory faster"},
          {"L2 cache", size(gpu.l2CacheSize), "Data that fit here can seem faster than memory"},
          {"Shared memory in a block", size(gpu.sharedMemPerBlock),
           "Up to " + size(gpu.sharedMemPerBlockOptin) + " if the kernel opts in"},
          {"Shared memory in a multiprocessor", size(gpu.sharedMemPerMultiprocessor),
           "Divided among the blocks that run there"},
          {"Constant memory", size(gpu.totalConstMem), "For __constant__ variables"},
          {"Error correction", yes_or_no(gpu.ECCEnabled), ""}};
}

culab::Rows launch_limits(const cudaDeviceProp& gpu) {
  return {{"Warp size", to_string(gpu.warpSize),
           "Threads that run in step. Make blocks a multiple of it"},
          {"Threads in a block", to_string(gpu.maxThreadsPerBlock), "With more, the launch fails"},
          {"Threads in a multiprocessor", to_string(gpu.maxThreadsPerMultiProcessor),
           "Occupancy is the share of these in use"},
          {"Registers in a block", to_string(gpu.regsPerBlock), "Threads × registers must fit"},
          {"Largest block", extents(gpu.maxThreadsDim, 3), ""},
          {"Largest grid", extents(gpu.maxGridSize, 3), "In blocks"},
          {"Time limit on kernels", yes_or_no(attribute(cudaDevAttrKernelExecTimeout)),
           "A GPU that drives a display stops long kernels"}};
}

culab::Rows features(const cudaDeviceProp& gpu) {
  const int mode = attribute(cudaDevAttrComputeMode);
  return {{"Copy engines", to_string(gpu.asyncEngineCount),
           "With two or more, copies both ways overlap with kernels"},
          {"Concurrent kernels", yes_or_no(gpu.concurrentKernels), "From different streams"},
          {"Integrated", yes_or_no(gpu.integrated), "Whether it shares the host's memory"},
          {"Maps pinned host memory", yes_or_no(gpu.canMapHostMemory),
           "Kernels can then use it directly, across the bus"},
          {"Unified addressing", yes_or_no(gpu.unifiedAddressing),
           "Host and device pointers are in one address space"},
          {"Managed memory", yes_or_no(gpu.managedMemory), "cudaMallocManaged"},
          {"Compute preemption", yes_or_no(gpu.computePreemptionSupported),
           "A running kernel can be paused"},
          {"Cooperative launch", yes_or_no(gpu.cooperativeLaunch), "A whole grid can synchronise"},
          {"Compute mode",
           mode == cudaComputeModeDefault      ? "shared"
           : mode == cudaComputeModeProhibited ? "prohibited"
                                               : "exclusive",
           "Whether several processes may use it at once"},
          {"PCI domain, bus and device",
           to_string(gpu.pciDomainID) + ", " + to_string(gpu.pciBusID) + ", " +
               to_string(gpu.pciDeviceID),
           ""}};
}

culab::Rows textures(const cudaDeviceProp& gpu) {
  return {{"Largest 1D, 2D and 3D texture",
           to_string(gpu.maxTexture1D) + "; " + extents(gpu.maxTexture2D, 2) + "; " +
               extents(gpu.maxTexture3D, 3),
           ""},
          {"Largest layered 1D and 2D texture",
           extents(gpu.maxTexture1DLayered, 2) + "; " + extents(gpu.maxTexture2DLayered, 3),
           "The last number counts layers"},
          {"Texture alignment", size(gpu.textureAlignment), ""},
          {"Surface alignment", size(gpu.surfaceAlignment), ""},
          {"Largest pitch", size(gpu.memPitch), "Between rows in a 2D copy"}};
}

void describe(const culab::Case& c) {
  cudaDeviceProp gpu{};
  culab::check(cudaGetDeviceProperties(&gpu, 0));
  c.metric(multiprocessors, gpu.multiProcessorCount);
  c.metric(memory, gpu.totalGlobalMem);
  if (peak(gpu) > 0) c.metric(peak_bandwidth, peak(gpu));
  c.note(std::string(gpu.name) + " has " + to_string(gpu.multiProcessorCount) +
         " multiprocessors and " + size(gpu.totalGlobalMem) +
         " of memory, whose peak bandwidth is " + amount(peak(gpu) / 1e9, "GB/s") + ".");

  const auto show = [&](const char* title, culab::Rows rows) {
    rows.insert(rows.begin(), {"Property", "Value", "What it means"});
    c.table(title, rows);
  };
  show("Processor", processor(gpu));
  show("Memory", memories(gpu));
  show("Limits of a launch", launch_limits(gpu));
  show("Features", features(gpu));
  show("Textures", textures(gpu));
}

void run(culab::Case& c) {
  c.observe(query([&] { describe(c); }));
}

}  // namespace

CULAB_EXPERIMENT("device_query", "What the GPU is, and what it allows", run, query, multiprocessors,
                 memory, peak_bandwidth)
