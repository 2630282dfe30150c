// The headers of an experiment's kernel files, which may depend on the values of their macros.
#pragma once

#include "build/catalog.hpp"
#include "model/plan.hpp"

namespace culab {

/// Adds the user's headers to the plugin's sources and digests, for --with-source, --resume and
/// merge. The compiler is asked with up to 16 combinations of the values that the step gives the
/// macros. The cache does not rest on this: it asks about the instances that are used.
void add_kernel_headers(Plugin& plugin, const Step& step, Catalog& catalog);

}  // namespace culab
