// Runs a plugin's jobs in the station's worker, which it starts and replaces as they need.
#pragma once

#include "build/kernel_builder.hpp"
#include "execute/executor.hpp"
#include "execute/station.hpp"

namespace culab {

std::unique_ptr<Executor> worker_executor(const Plugin& plugin, KernelBuilder& builder,
                                          Station& station);

}  // namespace culab
