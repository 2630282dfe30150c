// Clocks and throttling, through NVML. It only reads, and every reading is optional.
#pragma once

#include <memory>
#include <string>

namespace boost::dll {
class shared_library;
}

namespace culab {

class Sensors {
 public:
  /// NVML numbers cards differently from CUDA, so the card is found by its UUID.
  explicit Sensors(const std::string& uuid);

  [[nodiscard]] std::string driver() const;
  [[nodiscard]] double sm_clock() const;  // Hertz; 0 if unknown.
  [[nodiscard]] bool throttled() const;   // By power, heat or the hardware's brake.
  [[nodiscard]] bool shared() const;      // Whether another process computes on it too.

 private:
  template <class... Argument>
  int call(const char* function, Argument... arguments) const;

  std::shared_ptr<boost::dll::shared_library> library_;
  void* device_ = nullptr;
};

}  // namespace culab
