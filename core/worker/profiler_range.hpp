// Names a variant's run for Nsight, through NVTX.
#pragma once

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#else  // A toolkit may come without NVTX, and then there are no ranges.
inline void nvtxRangePushA(const char* /*name*/) {}
inline void nvtxRangePop() {}
#endif

#include <string>

namespace culab {

/// While it lives, a profiler shows what happens under this name.
class ProfilerRange {
 public:
  explicit ProfilerRange(const std::string& name) { nvtxRangePushA(name.c_str()); }
  ProfilerRange(const ProfilerRange&) = delete;
  ProfilerRange& operator=(const ProfilerRange&) = delete;
  ~ProfilerRange() { nvtxRangePop(); }
};

}  // namespace culab
