// The runs of a program under the tracer.
#pragma once

#include "model/observed.hpp"
#include "program/watch.hpp"

namespace culab {

enum class Tracing : std::uint8_t { done, saw_no_cuda, failed };

struct TracedProgram {
  Watched watched;
  Tracing outcome;
};

/// Sets `observed.trace`, or says there why tracing failed. `plain` is the undisturbed run.
TracedProgram trace_program(os::Command command, double limit, std::size_t most_spans,
                            const Watched& plain, Observed& observed);

/// Whether the program prints or ends otherwise when new device memory holds other values. Lines
/// that vary anyway, such as times, do not count.
bool poison_matters(os::Command command, double limit, const Watched& plain, const Watched& traced);

}  // namespace culab
