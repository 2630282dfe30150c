// Runs a variant again under compute-sanitizer, apart from any timing.
#pragma once

#include "base/files.hpp"
#include "model/plan.hpp"
#include "model/protocol.hpp"

namespace culab {

/// The passes that the experiment asks for, those of a thorough check, and memcheck after a memory
/// fault.
std::vector<SanitizerPass> passes_for(const Experiment& experiment, const Result& result);

/// Why the tool cannot watch a kernel on the GPU that the environment chooses, or nothing.
std::string try_sanitizer(const os::Path& tool, const Strings& environment);

/// `job` is a bare one, of one variant.
Diagnosis diagnose(const Step& step, const Job& job, SanitizerPass pass,
                   const Strings& environment);

}  // namespace culab
