#include "worker/channel.hpp"

#include <cstdio>
#include <cstdlib>
#include <utility>

#include "model/json.hpp"

namespace culab {

std::optional<std::string> Channel::read_line() {
  while (!contains(unread_, "\n")) {
    if (!streams_.in.read_into(unread_)) return std::nullopt;
  }
  const std::size_t end = unread_.find('\n');
  std::string line = unread_.substr(0, end);
  unread_.erase(0, end + 1);
  return line;
}

std::optional<Job> Channel::next_job() {
  if (put_back_) return std::exchange(put_back_, {});
  const auto line = read_line();
  return line ? std::optional(from_json_text<Job>(*line)) : std::nullopt;
}

void Channel::send(const Message& message) const {
  std::fflush(stdout);
  if (!streams_.out.write(to_json_line(message))) std::_Exit(1);
}

std::uint64_t Channel::announce(const Activity& activity) {
  send({.activity = activity});
  const auto answer = read_line();
  if (!answer) std::_Exit(1);
  current_ = activity;
  announced_at_ = os::now();
  return std::stoull(*answer);
}

void Channel::announce_sample(const std::string& variant) {
  if (current_.first_run || current_.variant != variant || os::now() - announced_at_ > 0.01) {
    announce({.variant = variant});
  }
}

}  // namespace culab
