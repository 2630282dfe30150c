// The `slurm` key of a config.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "config/keys.hpp"

namespace culab::config {
namespace {

/// Slurm's own hours:minutes:seconds, or a time with a unit.
std::string read_slurm_time(const Node& node) {
  const std::string text = read_text(node, "time");
  if (contains(text, ":")) return text;
  return fmt::format("{:.0f}", std::ceil(read_positive(node, "time", Unit::seconds) / 60));
}

}  // namespace

SlurmSettings read_slurm(const Node& node, const Plan& plan, Mistakes& mistakes) {
  const Section section(node, "'slurm'",
                        {"shards", "partition", "account", "gpus", "time", "options"}, mistakes);
  SlurmSettings slurm;
  section.read("shards", slurm.shards, read_count, 1, most_shards);
  for (const char* key : {"partition", "account"}) {
    section.read(key, [&](const Node& value) {
      slurm.options.push_back(fmt::format("--{}={}", key, read_text(value, key)));
    });
  }
  section.read("time", [&](const Node& value) {
    slurm.options.push_back("--time=" + read_slurm_time(value));
  });

  std::int64_t gpus = std::ranges::any_of(plan.steps, uses_gpu, &Step::experiment) ? 1 : 0;
  section.read("gpus", gpus, read_count, 0, 64);
  if (gpus > 0) slurm.options.push_back(fmt::format("--gres=gpu:{}", gpus));

  section.read("options", [&](const Node& list) {
    for (const Node* item : read_list(list, "options")) {
      slurm.options.push_back(read_text(*item, "options"));
      if (!slurm.options.back().starts_with("--"))
        mistakes.add(item->line, "write each option for sbatch as --name or --name=value");
    }
  });
  return slurm;
}

}  // namespace culab::config
