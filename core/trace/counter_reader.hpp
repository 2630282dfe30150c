// Hardware counters, through CUPTI's range profiler. All of it throws Refused.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "trace/counter_names.hpp"

struct CUpti_Profiler_Host_Object;
struct CUpti_RangeProfiler_Object;

namespace culab {

/// CUPTI's plan for reading some counters on one kind of chip. Making one needs no GPU. What CUPTI
/// holds for it lasts for the life of the process.
struct CounterPlan {
  CounterPlan(const std::string& chip, CounterNames wanted);

  std::vector<CounterName> counters;  // Those that the chip has.
  std::vector<const char*> names;
  std::vector<std::uint8_t> image;
  CUpti_Profiler_Host_Object* host = nullptr;
};

/// Those that CUPTI knows, such as "GH100". Newer versions tell none without a driver.
std::vector<std::string> known_chips();

/// Holds the counters of the current context, which nothing else can use meanwhile.
class CounterReader {
 public:
  enum Replay : std::uint8_t {
    by_caller,  // Who launches the kernel again until `stop` says that all is read.
    by_cupti,   // Which saves the GPU's memory, and restores it between runs.
  };

  /// One reads only one set: CUPTI gives zeros for a second.
  CounterReader(CounterNames counters, Replay replay);
  CounterReader(const CounterReader&) = delete;
  CounterReader& operator=(const CounterReader&) = delete;
  ~CounterReader();

  /// Before the first run of each kernel.
  void prepare();

  /// Just one kernel is launched between these. After the last run, `stop` adds what was counted.
  void start();
  bool stop(Counters& counters);

 private:
  Replay replay_;
  std::optional<CounterPlan> plan_;
  CUpti_RangeProfiler_Object* profiler_ = nullptr;
  std::vector<std::uint8_t> data_;
};

}  // namespace culab
