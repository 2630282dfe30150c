// Runs the shards as a Slurm job array. Slurm schedules; the result files say what is done.
#pragma once

#include "run/runner.hpp"
#include "store/merge.hpp"

namespace culab {

struct JobArray {
  SlurmSettings settings;
  os::Path folder;    // The run's. Shard I writes to shards/I in it.
  Strings arguments;  // What each task passes to `culab run`, besides its shard and folder.
};

/// Submits the shards that have not finished, and waits until Slurm is done with them. If it is
/// interrupted, it cancels them and then throws.
void run_array(const JobArray& array, const ShowProgress& show);

/// What the shards have so far. `empty` is the run without results.
Run gather_shards(const JobArray& array, Run empty);

}  // namespace culab
