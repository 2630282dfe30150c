// What an experiment gives its programs, as the config has it, so that two runs can be compared.
#pragma once

#include "base/text.hpp"

namespace culab {

struct ProgramInputs {
  Strings arguments, environment, input;
};

}  // namespace culab
