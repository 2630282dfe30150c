// Which instructions a kernel's warps are at, through CUPTI's sampling. All of it throws Refused.
#pragma once

#include <cuda.h>

#include <memory>
#include <string>
#include <vector>

namespace culab {

struct CodeSamples {
  std::uint64_t module = 0;  // Its checksum.
  std::string function;
  std::uint64_t offset = 0;  // In bytes.
  std::string stall;         // Such as "long_scoreboard". It is "selected" if the warp issued.
  double count = 0;
};

/// Of the current context, in a process that has had no CounterReader. `keep_loaded_code` must have
/// been called before the kernels were loaded. One that is made after a graph has been launched
/// cannot tell where its samples are.
class LineSampler {
 public:
  /// For kernels that take from `shortest` to `longest` seconds.
  LineSampler(double shortest, double longest);
  LineSampler(const LineSampler&) = delete;
  LineSampler& operator=(const LineSampler&) = delete;
  ~LineSampler();

  /// Just one kernel runs between these.
  void start();
  std::vector<CodeSamples> stop();

 private:
  struct Buffer;

  CUcontext context_ = nullptr;
  std::vector<std::uint32_t> stall_numbers_;
  std::vector<std::string> stall_names_;
  std::unique_ptr<Buffer> for_cupti_, for_us_;
};

}  // namespace culab
