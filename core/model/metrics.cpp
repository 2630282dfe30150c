#include "model/metrics.hpp"

#include <algorithm>

namespace culab {
namespace {

double per(double amount, double whole) {
  return whole > 0 ? amount / whole : 0;
}

constexpr BuiltInMetric counted(const char* name, const char* heading, const char* help, Unit unit,
                                double (*from_counters)(const Counters&)) {
  return {name, heading, help, unit, Better::neither, Needs::counters, from_counters};
}

constexpr BuiltInMetric table[]{
    {metric::time, "Time", "The time of one run", Unit::seconds, Better::lower, Needs::nothing},
    {metric::speedup, "Speed-up", "The baseline's time divided by this variant's", Unit::times,
     Better::higher, Needs::nothing},
    {metric::bandwidth, "Bandwidth", "Bytes moved each second", Unit::bytes_per_second,
     Better::higher, Needs::nothing},
    {metric::flops, "Throughput", "Floating-point operations each second", Unit::flops,
     Better::higher, Needs::nothing},
    {metric::sanitizer_findings, "Sanitizer findings",
     "The number of findings from the compute-sanitizer tools that 'sanitize' names", Unit::none,
     Better::lower, Needs::nothing},
    {metric::largest_error, "Largest error",
     "The furthest that an element was from its expected value", Unit::none, Better::lower,
     Needs::nothing},
    {metric::host_time, "Host time per call", "The time that the CPU takes to call the function",
     Unit::seconds, Better::lower, Needs::python},
    {metric::gain, "Gain over untuned",
     "A tuned variant's time before tuning, divided by its time with the best values", Unit::times,
     Better::higher, Needs::tuning},
    {metric::kernel_time, "Kernel time", "The time of all kernels together", Unit::seconds,
     Better::lower, Needs::program},
    {metric::kernel_speedup, "Kernel speed-up",
     "The reference's kernel time divided by this program's", Unit::times, Better::higher,
     Needs::program},
    {metric::copy_time, "Copy time", "The time of all copies together", Unit::seconds,
     Better::lower, Needs::program},
    {metric::launches, "Launches", "How many kernels and graphs were launched", Unit::none,
     Better::neither, Needs::program},

    // Of a row's longest kernel.
    counted("culab.memory_use", "DRAM", "Device memory bandwidth, as a share of its peak",
            Unit::percent, [](const Counters& c) { return c.memory; }),
    counted("culab.l2_use", "L2", "L2 throughput, as a share of its peak", Unit::percent,
            [](const Counters& c) { return c.l2; }),
    counted("culab.l1_use", "L1 and shared",
            "L1 and shared memory throughput, as a share of its peak", Unit::percent,
            [](const Counters& c) { return c.l1; }),
    counted("culab.issue_use", "Instruction issue",
            "The instruction issue rate, as a share of its peak", Unit::percent,
            [](const Counters& c) { return c.issue; }),
    counted("culab.fp32_use", "FP32", "FP32 throughput, as a share of its peak", Unit::percent,
            [](const Counters& c) { return c.fp32; }),
    counted("culab.fp64_use", "FP64", "FP64 throughput, as a share of its peak", Unit::percent,
            [](const Counters& c) { return c.fp64; }),
    counted("culab.tensor_use", "Tensor", "Tensor core throughput, as a share of its peak",
            Unit::percent, [](const Counters& c) { return c.tensor; }),
    counted("culab.atomic_use", "Atomics",
            "The share of the time in which L2's busiest atomic unit was active", Unit::percent,
            [](const Counters& c) { return c.busiest_atomics; }),
    counted("culab.occupancy", "Achieved occupancy",
            "Achieved occupancy: active warps as a share of the maximum", Unit::percent,
            [](const Counters& c) { return c.occupancy; }),
    counted("culab.active_threads", "Active threads per warp",
            "Threads of a warp that run each instruction", Unit::none,
            [](const Counters& c) { return c.threads_per_instruction; }),
    counted("culab.sectors_per_load", "Sectors per load",
            "Sectors of 32 bytes that a warp's load touches", Unit::none,
            [](const Counters& c) { return per(c.load_sectors, c.loads); }),
    counted("culab.sectors_per_store", "Sectors per store",
            "Sectors of 32 bytes that a warp's store touches", Unit::none,
            [](const Counters& c) { return per(c.store_sectors, c.stores); }),
    counted("culab.bank_conflicts", "Bank conflicts",
            "The share of shared-memory wavefronts that bank conflicts cause", Unit::percent,
            [](const Counters& c) {
              return std::min(1.0, per(c.bank_conflicts, c.shared_wavefronts));
            }),
    counted("culab.local_accesses", "Local accesses",
            "The share of instructions that use local memory", Unit::percent,
            [](const Counters& c) { return per(c.local_accesses, c.instructions); }),
};

}  // namespace

std::span<const BuiltInMetric> built_in_metrics() {
  return table;
}

const BuiltInMetric* find_built_in(std::string_view name) {
  const auto metrics = built_in_metrics();
  return find_named(metrics, name);
}

std::vector<MetricInfo> all_metrics(const SubjectInfo& plugin) {
  std::vector<MetricInfo> metrics;
  for (const BuiltInMetric& metric : table) {
    if ((metric.needs != Needs::program || is_program(plugin)) &&
        (metric.needs != Needs::python || plugin.python))
      metrics.push_back({metric.name, metric.help, metric.unit});
  }
  metrics.insert(metrics.end(), plugin.metrics.begin(), plugin.metrics.end());
  return metrics;
}

Unit unit_of_metric(const SubjectInfo& plugin, std::string_view name) {
  if (const BuiltInMetric* built_in = find_built_in(name)) return built_in->unit;
  const MetricInfo* own = find_named(plugin.metrics, name);
  return own != nullptr ? own->unit : Unit::none;
}

}  // namespace culab
