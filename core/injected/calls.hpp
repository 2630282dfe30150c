// Sends the program's calls to CUDA.
#pragma once

#include <cupti_callbacks.h>

namespace culab::injected {

/// Asks for the callbacks that `on_call` wants.
void watch_calls(CUpti_SubscriberHandle subscriber);
void on_call(CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData& data);

/// Has the driver say why calls fail, as it can since CUDA 12.9.
void listen_for_reasons();

/// The call under way is making a context.
void note_new_context();

bool is_inside_cuda();

}  // namespace culab::injected
