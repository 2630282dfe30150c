// The keys of an experiment that runs programs.
#pragma once

#include "config/read.hpp"
#include "config/subject_kind.hpp"
#include "subject/program/program.hpp"

namespace culab::config {

/// `info` gets a variant for each file, and parameters of the types that their values suggest.
Program read_program(const SubjectNode& node, SubjectInfo& info);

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
