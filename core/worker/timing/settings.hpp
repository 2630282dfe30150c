// Settings of the GPU and its streams that a variant can change, and that would change the times of
// the others. Each variant gets its own, and each case starts with the process's.
#pragma once

#include <cuda_runtime_api.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace culab {

/// Lines that were asked to persist in L2 outlive any flush.
void release_persisting_lines();

class GpuSettings {
 public:
  explicit GpuSettings(cudaStream_t stream);
  GpuSettings(const GpuSettings&) = delete;
  GpuSettings& operator=(const GpuSettings&) = delete;
  ~GpuSettings();

  /// A variant starts with what the case's set-up left.
  void switch_to(const std::string& variant);

 private:
  struct State {
    std::vector<std::size_t> limits;
    cudaFuncCache cache = cudaFuncCachePreferNone;
    std::vector<cudaStreamAttrValue> attributes;
  };

  [[nodiscard]] State read() const;
  void change(const State& from, const State& to) const;

  std::vector<cudaStream_t> streams_;
  State original_;
  std::optional<State> after_set_up_;
  std::map<std::string, State> of_variant_;
  std::string current_;
};

}  // namespace culab
