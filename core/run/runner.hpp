// Runs a plan's cases over one or more cards.
#pragma once

#include "model/plan.hpp"
#include "store/journal.hpp"

namespace culab {

struct RunSettings {
  std::vector<Strings> lanes{{}};  // For each card, the environment that chooses it.
  Shard shard;
  bool profile = false;
};

/// Told a line about what is running. Calls never overlap.
using ShowProgress = std::function<void(const std::string&)>;

/// A run with no results yet.
Run begin_run(const Plan& plan, const RunSettings& settings);

/// Runs the cases that the journal lacks. If it throws, what had finished is in the journal.
void run_cases(const Plan& plan, const RunSettings& settings, Journal& journal,
               const ShowProgress& show);

/// From the text of --devices, whose numbers count the GPUs that are visible.
std::vector<Strings> choose_lanes(const std::string& devices, std::size_t gpu_count,
                                  const std::string& visible_devices);

}  // namespace culab
