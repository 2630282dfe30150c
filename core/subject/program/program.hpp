// How a config asks for programs to be built and run.
#pragma once

#include <map>
#include "subject/program/outputs/closeness.hpp"

#include "model/subject.hpp"

namespace culab {

/// A figure to read from the output, between two texts.
struct OutputMetric {
  std::string name;
  std::string before, after;  // A space at the end of the first says that a name ends there.
};

/// One file of `program`, with one set of definitions.
struct Executable {
  Strings command;          // What goes before the arguments.
  bool needs_gpu = false;   // It was compiled from CUDA.
  bool names_cuda = false;  // Its file does, so it probably uses a GPU if there is one.
  std::string stamp;        // Of its file, which changes when that does.
  std::string warnings;     // The compiler's, as it wrote them.
  std::string failure;      // Why it did not compile.
};

/// The text that a program gets for each value of a parameter that has fractions: "0.10" for 0.1.
using Spellings = std::map<double, std::string>;

struct Program {
  Strings files;  // One for each variant of the experiment's SubjectInfo.

  Strings flags, libraries, sources;
  Strings defines;  // Names of parameters.

  // In these, {name} stands for a parameter's value.
  Strings arguments;
  Strings environment;  // NAME=VALUE
  std::string input, input_file;
  std::map<std::string, Spellings> spellings;  // By parameter.

  std::vector<OutputMetric> metrics;
  std::string reference;           // A variant, or nothing.
  std::optional<Strings> outputs;  // Those to compare with the reference's; by default all.
  std::optional<Closeness> tolerance;
  Strings only_tuned;  // Parameters that have no values but those of the search.
  bool once = false;
  bool safe_to_rerun = false;  // Its check runs need no fence.

  std::string folder;  // Where it runs, and where its paths start.

  // Known once it is built.
  bool has_python_kernels = false;           // As far as its imports tell.
  std::map<std::string, std::string> paths;  // By variant.
  std::vector<int> cards;

  /// By variant and -D flags. A search adds to them.
  mutable std::map<std::pair<std::string, Strings>, Executable> executables;
};

/// The text with the values of the parameters in place of their names.
std::string fill_in(const Program& program, std::string_view text, const Params& params);

/// "-DTHREADS=4", for each of the program's `defines`. One that only a search gives values to is
/// left to the source, except in the variant that is `tuned`.
Strings definitions_for(const Program& program, const Params& params, bool tuned);

}  // namespace culab
