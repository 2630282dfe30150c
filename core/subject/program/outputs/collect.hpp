// Gathers what one run prints and writes.
#pragma once

#include "base/files.hpp"
#include "execute/outputs.hpp"

namespace culab {

class OutputCollector {
 public:
  void add_printed(const char* stream, std::string_view text);

  /// All that lie in `tree`, which stands for the root, but for caches. Those in `folder` are named
  /// from there.
  void add_files(const os::Path& tree, const os::Path& folder);

  Outputs outputs{{standard_output, ""}, {standard_error, ""}};

 private:
  std::size_t kept_bytes_ = 0;
};

}  // namespace culab
