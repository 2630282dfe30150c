// The runs of a program under the tracer.
#pragma once

#include "model/observed.hpp"
#include "program/watch.hpp"

namespace culab {

/// Sets `observed.trace` if the program uses CUDA, or says why it cannot. `plain` is its
/// undisturbed run.
Watched trace_program(os::Command command, double limit, std::size_t most_spans,
                      const Watched& plain, Observed& observed);

/// Whether the program prints or ends otherwise when new device memory holds other values. Lines
/// that vary anyway, such as times, do not count.
bool poison_matters(os::Command command, double limit, const Watched& plain, const Watched& traced);

}  // namespace culab
