// For a real run that must come before its check runs, because they need its input. It changes the
// user's files as it likes, but their earlier versions go to an overlay first. Seen through that,
// the files are still as the real run found them.
#pragma once

#include "fence/supervision.hpp"

namespace culab::fence {

class Recording : public Policy {
 public:
  explicit Recording(const os::Path& layer) : earlier_(layer) {}

  /// Never hinders the call.
  void before(const SystemCall& kind, StoppedCall& call, const std::set<int>& family) override;
  void after_read(const StoppedCall& call, std::size_t count) override;

  /// Saves the overlay. Gives the change that could not be recorded, as a Refusal words it, if any.
  std::string finish();

  /// What it read from a terminal on standard input. Nothing if it did not read that descriptor.
  [[nodiscard]] const std::optional<std::string>& typed() const { return typed_; }

 private:
  /// Whatever goes wrong in it is noted, and must not harm the run.
  void attempt(const std::function<void()>& step);
  void keep(const SystemCall& kind, const StoppedCall& call);

  Overlay earlier_;
  std::string missed_;
  std::optional<std::string> typed_;
};

}  // namespace culab::fence
