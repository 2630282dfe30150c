// A program declares no parameters, so their types come from the values that the config gives.
//
//   n: [1e3, 1KiB]      whole numbers, passed as 1000 and 1024
//   rate: [0.10, 1e-3]  numbers, passed as typed
//   model: ["7B", big]  text, passed as typed
#pragma once

#include "config/read.hpp"
#include "subject/program/program.hpp"

namespace culab::config {

struct ProgramParam {
  std::string name;
  int line = 0;
  ParamInfo info;
  Spellings spellings;
};

/// Those of `params` and `cases`. `overrides` give them other values.
std::vector<ProgramParam> read_program_params(const Section& experiment,
                                              const std::vector<Entry>& overrides);

}  // namespace culab::config
