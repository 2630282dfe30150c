// What `thorough` adds to verification: a process of the variant's own, and the sanitizer.
#pragma once

#include "execute/supervisor.hpp"

namespace culab {

/// Fails a result that was ok, if the variant is not right when nothing else has run before it.
void verify_alone(Supervisor& supervisor, const Step& step, const Job& job, Result& result);

/// Fails a result that was ok, if its diagnoses hold a fault.
void fail_for_sanitizer_faults(Result& result);

}  // namespace culab
