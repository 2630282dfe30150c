// A kernel in a file of its own, which is compiled for each set of its parameters' values.
#pragma once

#include <string>

#include "base/text.hpp"
#include "model/value.hpp"

namespace culab {

/// As a plugin declares it.
struct KernelFile {
  std::string file;
  std::string expression;  // "sgemm<BM, BN>"
  Strings macros;          // The parameters that it takes as macros.
};

/// The same, with values.
struct KernelInstance {
  std::string expression;  // "sgemm<64, 128>"
  Params macros;           // Each value is text.
  Strings params;          // The names of all that it depends on.
};

KernelInstance instance_of(const KernelFile& kernel, const Params& params);

/// An instance on this machine, or why there is none.
struct BuiltKernel {
  std::string file;
  std::string symbol;
  Strings params;
  std::string problem;
  bool skipped = false;  // The problem is this machine's, and not the code's.
};

/// The names and keywords in a piece of C, in order, each with where it starts.
std::vector<std::pair<std::size_t, std::string>> identifiers_in(const std::string& code);

}  // namespace culab
