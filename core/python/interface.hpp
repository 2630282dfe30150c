// The interface of libculab-python.so, the worker that Python loads with ctypes. It is private to
// one build, and sdk/python/culab/worker/native.py mirrors it. Python only calls the user's
// functions and says where their tensors are; everything is verified, timed and probed by the
// worker's own code.
//
// A function that returns int gives 0 if Python may go on. Otherwise the worker has recorded why
// not.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

extern "C" {

struct PythonCallbacks {
  void (*run_case)(const char* job);  // As JSON. It ends by calling culab_execute.
  void (*call)(int variant, void* stream);
  void (*prepare)(int variant);  // Before a run that is checked: it lets go of the last result.
  void (*collect)(int variant);  // After it: it calls culab_store for each output.
  void (*draw_inputs)(std::int64_t seed);
  void (*compute_expected)();
};

/// The type of an element, as in abi.h.
struct PythonType {
  std::uint32_t kind, bytes, lanes;
};

/// A buffer to make. The worker fills in the last three.
struct PythonBuffer {
  const char* name;
  std::uint32_t role;
  PythonType type;
  std::uint64_t count, dimensions;
  const std::uint64_t* shape;
  bool drawn, weight, may_be_strided;
  double least, most;

  std::uint64_t id;
  void *host, *device;
};

/// Memory that a framework owns.
struct PythonArray {
  void* data;
  PythonType type;
  bool on_device;
};

struct PythonLaunch {
  std::uint32_t kernel;  // Its index among those that were declared.
  std::uint32_t grid[3], block[3], argument_count;
  std::uint64_t shared_bytes;
  const void* const* arguments;
  const std::uint64_t* argument_sizes;
};

// The process. A description is a Message, as JSON.
void culab_open();
void culab_describe(const char* description);
void culab_serve(const char* description, const PythonCallbacks* callbacks);

// The set-up of a case.

/// Gives the variants' stream, or null if the GPU is not used. The reference may want it too.
int culab_start(bool wants_gpu, bool wants_host, void** stream);
int culab_add_buffer(PythonBuffer* buffer);

/// Counts an input that has yet to be made, so that a probe which is too large ends sooner.
int culab_foresee(std::uint64_t count);
int culab_draw(std::uint64_t buffer, bool normal, double first, double second, std::int64_t seed);
int culab_fill(std::uint64_t buffer, const PythonArray* values);

/// The inputs are complete, or have changed, and the reference is about to read them.
int culab_seal();

/// A negative `relative` asks for the usual tolerance of the buffer's type.
int culab_expect(std::uint64_t buffer, const PythonArray* values, double relative, double absolute);
int culab_calibrate(std::uint64_t buffer, const PythonArray* honest, bool may_widen, bool* agrees);
int culab_note_gap(const char* check, const char* what, const char* why);
int culab_execute(const char* reference, double bytes, double flops);

// Within a variant.
int culab_store(std::uint64_t buffer, const PythonArray* values);
int culab_argument_size(std::uint32_t kernel, std::uint32_t index, std::uint64_t* bytes);
int culab_launch_kernel(const PythonLaunch* launch);

/// `symptom` is the name of one, and `source` is the whole text of the file.
void culab_fail(const char* symptom, const char* text, const char* advice, const char* file,
                int line, const char* source);

// The allocator. Without memory the first gives null, and the second throws as PyTorch expects.
void* culab_allocate(std::size_t bytes, cudaStream_t stream);
void* culab_torch_allocate(std::size_t bytes, int device, cudaStream_t stream);
void culab_free(void* data);
void culab_share(void* data, cudaStream_t stream);
}
