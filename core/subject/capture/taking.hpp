// Takes a launch from a program, and proves that it replays.
#pragma once

#include "build/catalog.hpp"
#include "capture/launch.hpp"
#include "execute/station.hpp"
#include "model/plan.hpp"

namespace culab {

/// Runs the step's program as a check run, up to that launch. `on_size` is told the bytes before
/// they are written to the folder. Throws UsageError with the reason if there is no capture.
capture::Launch take_launch(const Step& step, KernelChoice choice, Station& station,
                            const os::Path& folder, const std::function<void(double)>& on_size);

/// Replays the original, which must leave what it left in the program, or else throws UsageError.
/// That record is then removed.
void prove_launch(const capture::Launch& launch, const os::Path& folder, Station& station,
                  Catalog& catalog);

}  // namespace culab
