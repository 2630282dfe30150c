#include "worker/timing/settings.hpp"

#include <array>
#include <cstring>

// No call here is checked: a card that lacks a setting refuses it to the plugin too.

namespace culab {
namespace {

constexpr std::array limits{cudaLimitPersistingL2CacheSize, cudaLimitMaxL2FetchGranularity};
constexpr std::array attributes{cudaStreamAttributeAccessPolicyWindow,
                                cudaStreamAttributeSynchronizationPolicy,
                                cudaStreamAttributeMemSyncDomain, cudaStreamAttributePriority};

}  // namespace

void release_persisting_lines() {
  std::size_t set_aside = 0;
  cudaDeviceGetLimit(&set_aside, cudaLimitPersistingL2CacheSize);
  if (set_aside > 0) cudaCtxResetPersistingL2Cache();
  cudaGetLastError();
}

GpuSettings::GpuSettings(cudaStream_t stream)
    : streams_{stream, cudaStreamLegacy}, original_(read()) {}

GpuSettings::~GpuSettings() {
  change(read(), original_);
}

void GpuSettings::switch_to(const std::string& variant) {
  if (after_set_up_ && variant == current_) return;
  const State now = read();
  if (after_set_up_) {
    of_variant_[current_] = now;
  } else {
    after_set_up_ = now;
  }
  change(now, of_variant_.try_emplace(variant, *after_set_up_).first->second);
  current_ = variant;
}

GpuSettings::State GpuSettings::read() const {
  State state;
  for (const cudaLimit limit : limits) cudaDeviceGetLimit(&state.limits.emplace_back(), limit);
  cudaDeviceGetCacheConfig(&state.cache);
  for (cudaStream_t stream : streams_) {
    for (const auto attribute : attributes)
      cudaStreamGetAttribute(stream, attribute, &state.attributes.emplace_back());
  }
  cudaGetLastError();
  return state;
}

void GpuSettings::change(const State& from, const State& to) const {
  release_persisting_lines();
  for (std::size_t i = 0; i < limits.size(); ++i) {
    if (from.limits[i] != to.limits[i]) cudaDeviceSetLimit(limits[i], to.limits[i]);
  }
  if (from.cache != to.cache) cudaDeviceSetCacheConfig(to.cache);
  for (std::size_t i = 0; i < to.attributes.size(); ++i) {
    if (std::memcmp(&from.attributes[i], &to.attributes[i], sizeof(cudaStreamAttrValue)) == 0)
      continue;
    cudaStreamSetAttribute(streams_[i / attributes.size()], attributes[i % attributes.size()],
                           &to.attributes[i]);
  }
  cudaGetLastError();
}

}  // namespace culab
