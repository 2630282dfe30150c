#include "model/plugin.hpp"

namespace culab {

const std::vector<MetricInfo>& counter_metrics() {
  static const std::vector<MetricInfo> metrics{
      {"culab.memory_use", "Memory", Unit::percent},
      {"culab.l2_use", "L2", Unit::percent},
      {"culab.l1_use", "L1 and shared", Unit::percent},
      {"culab.issue_use", "Issue", Unit::percent},
      {"culab.fp32_use", "FP32", Unit::percent},
      {"culab.fp64_use", "FP64", Unit::percent},
      {"culab.tensor_use", "Tensor", Unit::percent},
      {"culab.atomic_use", "Atomics", Unit::percent},
      {"culab.occupancy", "Occupancy", Unit::percent},
      {"culab.active_threads", "Active threads", Unit::none},
      {"culab.sectors_per_load", "Sectors a load", Unit::none},
      {"culab.sectors_per_store", "Sectors a store", Unit::none},
      {"culab.bank_conflicts", "Bank conflicts", Unit::percent},
      {"culab.local_accesses", "Local accesses", Unit::percent}};
  return metrics;
}

std::vector<MetricInfo> all_metrics(const PluginInfo& plugin) {
  std::vector<MetricInfo> metrics{
      {"time", "The time of one run", Unit::seconds},
      {"speedup", "The baseline's time divided by this variant's", Unit::times},
      {"bandwidth", "Bytes moved each second", Unit::bytes_per_second},
      {"flops", "Floating-point operations each second", Unit::flops},
      {"sanitizer_findings", "What the passes asked for with 'sanitize' found", Unit::none},
      {"culab.largest_error", "The furthest that an element was from its expected value",
       Unit::none},
      {"culab.gain", "A tuned variant's time with the case's own values, over the winner's",
       Unit::times},
  };
  if (plugin.program) {
    metrics.insert(metrics.end(),
                   {{"culab.kernel_time", "The time of all kernels together", Unit::seconds},
                    {"culab.copy_time", "The time of all copies together", Unit::seconds},
                    {"culab.launches", "How many kernels and graphs were launched", Unit::none}});
  }
  metrics.insert(metrics.end(), counter_metrics().begin(), counter_metrics().end());
  metrics.insert(metrics.end(), plugin.metrics.begin(), plugin.metrics.end());
  return metrics;
}

Unit unit_of_metric(const PluginInfo& plugin, std::string_view name) {
  const auto metrics = all_metrics(plugin);
  const MetricInfo* metric = find_named(metrics, name);
  return metric != nullptr ? metric->unit : Unit::none;
}

Unit unit_of_param(const PluginInfo& plugin, std::string_view name) {
  const ParamInfo* param = find_named(plugin.params, name);
  return param != nullptr ? param->unit : Unit::none;
}

bool on_device(const PluginInfo& plugin, std::string_view variant) {
  const VariantInfo* found = find_named(plugin.variants, variant);
  return found != nullptr && found->side == Side::device;
}

}  // namespace culab
