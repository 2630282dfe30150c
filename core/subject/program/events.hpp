// Gives a run the injected library, and reads the ring through which that reports.
#pragma once

#include <functional>

#include "base/process.hpp"
#include "trace/ring.hpp"

namespace culab {

/// Has CUDA's driver start the library too, which gives that CUPTI.
void inject_into_cuda(os::Command& command);

class Events {
 public:
  using Take = std::function<void(const Ring::Entry&)>;

  /// Changes the command's environment. If that asks for clocks to be watched or frozen, Python
  /// gets the hook that gives its lines. Throws std::system_error if the ring cannot be made.
  Events(os::Command& command, Take take);

  /// True if there may be more at once. Looking again and again would slow the writers, with whom
  /// it shares cache lines.
  bool pass_on(bool writers_are_dead);

  [[nodiscard]] Ring& ring() const { return *static_cast<Ring*>(file_.data()); }

  /// The run must be able to write there.
  [[nodiscard]] const os::Path& folder() const { return scratch_.path(); }

 private:
  Take take_;
  os::TemporaryFolder scratch_;
  os::SharedFile file_;
};

/// The variable's value as the command would get it.
std::string variable_of(const os::Command& command, const std::string& name);
void set_variable(os::Command& command, const std::string& name, const std::string& value);

/// For a list with colons, such as LD_PRELOAD, which keeps what the user has put in it.
void prepend_to_variable(os::Command& command, const std::string& name, const std::string& entry);

}  // namespace culab
