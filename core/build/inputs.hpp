// Asks the compiler and the linker what a build would read now, which is much quicker than
// building. The caches are keyed on their answers, so culab never resolves an #include itself.
#pragma once

#include "base/files.hpp"
#include "base/text.hpp"

namespace culab {

struct NvccCall {
  Strings command;   // nvcc and its arguments.
  os::Path folder;   // Where it runs.
  os::Path scratch;  // A temporary folder that the command may name. No answer depends on its name.
};

struct CompilerInputs {
  Strings files;             // The real paths of all headers and options files.
  std::string steps_digest;  // Of the commands that nvcc would run.
  std::string text_digest;   // Of the code that is left after every #if and #include.
};

/// For every pass of the preprocessor that the call would make: the host's, and each
/// architecture's. A call that would fail gives what was read before the failure.
CompilerInputs find_compiler_inputs(const NvccCall& call);

/// The real paths of the libraries and objects that the call would link, if it had code to link.
/// Nothing if the linker fails.
std::optional<Strings> find_linker_inputs(const NvccCall& call);

/// Without the toolkit's, the system's and the SDK's.
Strings own_files(Strings files);

/// Changes when any of the files does, on this machine.
std::string digest_of_files(const Strings& files);

/// The same on every machine, whichever system saved the file. One that is gone counts as empty.
std::string digest_of_source(const os::Path& file);

/// The files that `-optf`, `--options-file` or `@` names: in the command, in the flags that nvcc
/// takes from the environment, or in another such file. Paths start at `folder`.
Strings find_options_files(const Strings& command, const os::Path& folder);

}  // namespace culab
