// One program in one case: all that is needed to run it.
#pragma once

#include "execute/station.hpp"
#include "model/plan.hpp"
#include "subject/program/input.hpp"
#include "subject/program/program.hpp"

namespace culab {

struct ProgramTask {
  const Step& step;
  const Program& program;
  Params params;
  std::string variant;
  Station& station;

  /// Tells what culab is doing while the program's own output does not show it.
  void show(const std::string& activity) const { station.show(variant, activity); }
};

os::Command command_for(const ProgramTask& task, const Executable& executable);
StandardInput input_for(const ProgramTask& task);

}  // namespace culab
