// The fence around a check run. Changes to files go to an overlay, and whatever else would reach
// beyond the run's own processes is refused. It guards against accidents, and is no sandbox.
#pragma once

#include "fence/supervision.hpp"

namespace culab::fence {

class Redirection : public Policy {
 public:
  /// `shared` are folders of culab's own, which the run may really change.
  Redirection(const os::Path& layer, const Strings& shared);

  /// Throws Refusal.
  void before(const SystemCall& kind, StoppedCall& call, const std::set<int>& family) override;

  /// Whether a process has tried to load CUDA's driver, found or not.
  [[nodiscard]] bool sought_driver() const { return sought_driver_; }

 private:
  /// What becomes of one name in a call. By default, the kernel gets it as it is.
  struct Route {
    std::optional<std::string> path;  // To give to the kernel in its place.
    std::optional<int> answer;        // The call is not made.
  };

  [[nodiscard]] bool is_outside_overlay(const Place& place) const;
  [[nodiscard]] Route to_layer(const Place& place) const;
  [[nodiscard]] bool may_write(const std::string& path) const;

  [[nodiscard]] Route look(const Place& place, bool prefer_original) const;
  Route open(const Place& place, int flags);
  Route create(const Place& place);
  Route change(const Place& place);
  Route remove(const Place& place, bool folder);
  std::pair<Route, Route> rename(const Place& from, const Place& to, int flags);

  void route_descriptor(const SystemCall& kind, StoppedCall& call);
  void route_files(const SystemCall& kind, StoppedCall& call);
  void route_socket(const SystemCall& kind, StoppedCall& call, const std::set<int>& family);

  Overlay overlay_;
  Strings shared_;
  bool sought_driver_ = false;
};

}  // namespace culab::fence
