// Part of <culab/plugin.cuh>: the parameters and metrics that a plugin declares.
#pragma once

#include <cstdint>
#include <limits>

namespace culab {

enum Unit : std::uint8_t { no_unit, bytes, seconds, bytes_per_second };
enum Side : std::uint8_t { on_device, on_host };
enum Choosing : std::uint8_t { by_default, on_request };
enum Memory : std::uint8_t { device_memory, pinned_memory, pageable_memory };

/// The unit that does a run's operations. `tensor_16` is for fp16 and bf16 alike.
enum class Arithmetic : std::uint8_t { unstated, fp32, fp64, tensor_16, tensor_tf32 };

template <class T>
struct Range {
  T value = 0;
  T min = std::numeric_limits<T>::lowest();
  T max = std::numeric_limits<T>::max();
  Unit unit = no_unit;
  std::int64_t multiple_of = 1;  // Only for an Int.
};

struct Int {
  const char* name;
  const char* help;
  Range<std::int64_t> range;
};

struct Real {
  const char* name;
  const char* help;
  Range<double> range;
};

struct Flag {
  const char* name;
  const char* help;
  bool value = false;
};

/// One of several words, given as "first|second". The first is the default.
struct Choice {
  const char* name;
  const char* help;
  const char* choices;
};

struct Text {
  const char* name;
  const char* help;
  const char* value = "";
};

/// The path of a .npy or raw file, for `load`. It is empty unless a config gives it.
struct File {
  const char* name;
  const char* help;
};

struct Metric {
  const char* name;
  const char* help;
  Unit unit = no_unit;
};

/// Declare this to give every case a process of its own, as the heap and printf limits need.
constexpr struct FreshProcess {
} fresh_process;

/// Declare this if the kernels rely on buffers that are aligned as cudaMalloc aligns them.
constexpr struct AlignedBuffers {
} aligned_buffers;

}  // namespace culab
