// The check runs that tell whether device memory that nothing wrote matters.
#pragma once

#include "subject/program/check_runs.hpp"

namespace culab {

/// Whether the program prints, writes or ends otherwise when new device memory holds other values.
/// What varies anyway, such as times, does not count. `first` is a check run without poison.
/// Nothing if the budget did not let it tell.
std::optional<bool> poison_matters(CheckRuns& checks, os::Command command, const CheckRun& first);

}  // namespace culab
