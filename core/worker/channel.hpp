// The worker's end of the protocol.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/system.hpp"
#include "model/protocol.hpp"

namespace culab {

class Channel {
 public:
  Channel() : streams_(os::become_worker()) {}

  /// Nothing once the runner has no more.
  std::optional<Job> next_job();

  /// Makes it the next job again.
  void put_back(std::optional<Job> job) { put_back_ = std::move(job); }

  void send(const Message& message) const;

  /// Says what comes next, and restarts the time limit. Gives the lines printed in this activity.
  std::uint64_t announce(const Activity& activity);

  /// The same for a timed run, but only as often as blame and the time limit need.
  void announce_sample(const std::string& variant);

 private:
  std::optional<std::string> read_line();

  os::Streams streams_;
  std::string unread_;
  std::optional<Job> put_back_;
  Activity current_;
  double announced_at_ = 0;
};

}  // namespace culab
