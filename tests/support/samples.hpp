// Plugins and runs made up in memory, for tests that need no process.
#pragma once

#include "model/plan.hpp"
#include "model/plugin.hpp"

namespace culab::test {

/// "demo": integers n and y, bytes size, real x, flag on and choice mode; variants a, b and cpu.
Plugin demo_plugin();

/// Reads a config whose only plugin is "demo". Throws UsageError.
Plan plan_of(const std::string& bytes, const Strings& set = {});

/// What reading it throws, or nothing.
std::string mistakes_in(const std::string& bytes, const Strings& set = {});

/// A finished run of the config on a made-up card. Variant a takes n µs, and b half of that.
Run run_of(const std::string& config);

/// Gives the result that failure, and its verdict.
void fail(Result& result, Symptom symptom, const std::string& text = "It went wrong.");

/// Stored results without their verdicts, so that today's rules judge their evidence.
Run to_judge_again(Run run);

/// Gives the result a time, with an interval of this relative half-width.
void set_time(Result& result, double seconds, double error = 0.001);

}  // namespace culab::test
