// Timing the variants that passed verification.
#pragma once

#include "worker/session.hpp"

namespace culab {

/// For the device variants of a case. Host variants always get the wall clock.
struct TimerChoice {
  Timer timer;
  std::string fallback;      // Why kernel records were wanted but not to be had, if so.
  std::string needs_events;  // The variant that needs events, if that is why they are used.
};

/// How a variant's runs must be made for their time to be whole.
Conditions conditions_for(Timer timer, Cache cache, const Boxed<Census>& census);

/// Gives each timed variant its time, and blames any damage that the timed runs did.
void time_variants(Session& session, const TimerChoice& choice, const Measure& measure);

/// The same for a trial: two runs and, unless those were slower than `limit`, a few more.
void time_trial(Session& session, const TimerChoice& choice, double limit);

}  // namespace culab
