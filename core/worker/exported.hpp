// The edge between a session and a plugin, which no exception may cross.
#pragma once

#include "worker/session.hpp"

namespace culab {

/// Makes a function of the session fit for a plugin to call: it throws nothing, and gives 0 if the
/// plugin may go on.
template <auto function, class... Argument>
int exported(void* context, Argument... arguments) noexcept {
  auto& session = *static_cast<Session*>(context);
  try {
    function(session, arguments...);
    return session.active_variants().empty() || session.must_set_up_again ? 1 : 0;
  } catch (const Failure& failure) {
    session.fail(failure);
  } catch (const std::exception& error) {
    session.fail({Symptom::gave_up, error.what()});
  }
  return 1;
}

}  // namespace culab
