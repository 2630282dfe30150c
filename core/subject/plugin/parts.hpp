// What a plugin is built, run and checked with, as a subject. Each part has a file of its own.
#pragma once

#include "build/catalog.hpp"
#include "build/kernel_builder.hpp"
#include "execute/station.hpp"
#include "model/plan.hpp"
#include "passes/pass.hpp"

namespace culab {

/// Adds the user's headers to the plugin's sources and digests, for --with-source, --resume and
/// merge. The compiler is asked with up to 16 combinations of the values that the step gives the
/// macros. The cache does not rest on this: it asks about the instances that are used.
void add_kernel_headers(Plugin& plugin, const Step& step, Catalog& catalog);

std::unique_ptr<Executor> worker_executor(const Plugin& plugin, KernelBuilder& builder,
                                          Station& station);

/// Runs the tools that the experiment asks for, those of a thorough check, and memcheck after a
/// memory fault.
std::vector<Evidence> sanitize_variants(Bench& bench);

}  // namespace culab
