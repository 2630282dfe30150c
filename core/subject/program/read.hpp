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

/// Throws a Mistake unless each of the `defines` is a parameter.
void require_declared(const Strings& defines, const Strings& params, int line);

/// The key `tolerance`: {rel, abs}.
Closeness read_tolerance(const Node& node, Mistakes& mistakes);

/// Those of `params`, `cases` and `tune`. One that is only tuned is not required, and has its first
/// value as its default. `overrides` give them other values.
std::vector<ProgramParam> read_program_params(const Section& experiment,
                                              const std::vector<Entry>& overrides);

}  // namespace culab::config
