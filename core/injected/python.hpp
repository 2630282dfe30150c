// What the hook in python/culab_hook.py has said of the program's Python code.
#pragma once

#include "trace/events.hpp"

namespace culab::injected {

/// A stack of the one line that this thread is at, or 0. A thread that runs none of the user's
/// Python, such as autograd's, works for the line that started last. Safe in a signal handler.
event::TextId python_line();

/// The hook stops following a busy line unless this was called for it.
void keep_python_line(event::TextId line);

/// The stack of the user's code that is about to read a clock, only once. Otherwise 0.
event::TextId take_python_reading();

}  // namespace culab::injected
