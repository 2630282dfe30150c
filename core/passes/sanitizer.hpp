// One pass of compute-sanitizer over any process.
#pragma once

#include "base/files.hpp"
#include "model/result.hpp"

namespace culab {

constexpr const char* sanitizer_not_found =
    "compute-sanitizer was not found. It comes with the CUDA Toolkit; put it on PATH.";

class Sanitizer {
 public:
  Sanitizer(os::Path tool, SanitizerPass pass, bool thorough);

  /// What goes before the command to watch. `backtrace` is the tool's word for the stacks to give.
  [[nodiscard]] Strings command(std::string_view backtrace = "device") const;

  /// Where the tool writes its log.
  [[nodiscard]] const os::Path& folder() const { return scratch_.path(); }

  /// False if the tool gave up before it began its log, as it does for a flag that it refuses.
  [[nodiscard]] bool started() const;

  /// What it has found so far. Sources that it names by a relative path are sought from `folder`.
  /// `printed` is what the command wrote to its standard error and then its standard output, where
  /// a tool that does not start says why.
  [[nodiscard]] Diagnosis diagnosis(const os::Path& folder = {},
                                    std::string_view printed = {}) const;

 private:
  os::TemporaryFolder scratch_;
  os::Path tool_;
  SanitizerPass pass_;
  bool thorough_;
};

}  // namespace culab
