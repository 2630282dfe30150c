#include "worker/sensors.hpp"

#include <array>
#include <boost/dll/shared_library.hpp>

namespace culab {
namespace {

// From NVML's stable interface. Not every toolkit has nvml.h.
constexpr int success = 0, insufficient_size = 7, function_not_found = 13;
constexpr int sm_clock_kind = 1;
constexpr unsigned long long slowdown_reasons = 0x4 | 0x8 | 0x20 | 0x40 | 0x80;

}  // namespace

template <class... Argument>
int Sensors::call(const char* function, Argument... arguments) const {
  if (!library_->is_loaded() || !library_->has(function)) return function_not_found;
  return library_->get<int(Argument...)>(function)(arguments...);
}

Sensors::Sensors(const std::string& uuid)
    : library_(std::make_shared<boost::dll::shared_library>()) {
  std::error_code absent;
  library_->load("libnvidia-ml.so.1", absent, boost::dll::load_mode::search_system_folders);
  if (call("nvmlInit_v2") == success) call("nvmlDeviceGetHandleByUUID", uuid.c_str(), &device_);
}

std::string Sensors::driver() const {
  std::array<char, 80> version{};
  call("nvmlSystemGetDriverVersion", version.data(), static_cast<unsigned>(version.size()));
  return version.data();
}

double Sensors::sm_clock() const {
  unsigned megahertz = 0;
  call("nvmlDeviceGetClockInfo", device_, sm_clock_kind, &megahertz);
  return megahertz * 1e6;
}

bool Sensors::throttled() const {
  unsigned long long reasons = 0;
  if (call("nvmlDeviceGetCurrentClocksEventReasons", device_, &reasons) == function_not_found) {
    call("nvmlDeviceGetCurrentClocksThrottleReasons", device_, &reasons);
  }
  return (reasons & slowdown_reasons) != 0;
}

bool Sensors::shared() const {
  // Only the count is of use: process ids differ inside containers.
  unsigned count = 0;
  return call("nvmlDeviceGetComputeRunningProcesses_v3", device_, &count, nullptr) ==
             insufficient_size &&
         count > 1;
}

}  // namespace culab
