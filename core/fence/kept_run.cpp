#include "fence/kept_run.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>
#include <utility>

#include "base/system.hpp"

namespace culab::fence {
namespace {

constexpr int keeper_patience = 20'000;  // Milliseconds. A process may be stuck in the driver.

std::string try_fence() {
  const os::TemporaryFolder folder, layer;
  const os::Path canary = folder.path() / "canary";
  os::write_file(canary, "");
  const os::Descriptor nothing(::open("/dev/null", O_RDWR | O_CLOEXEC));
  KeptRun run({.command = {{"/bin/sh", "-c", "echo >>canary && test -s canary"}, {}, folder.path()},
               .mode = Mode::fenced,
               .layer = layer.path()},
              {nothing.number(), nothing.number(), nothing.number()});
  pollfd said{run.descriptor(), POLLIN, 0};
  while (!run.listen().all_ended && ::poll(&said, 1, keeper_patience) != 0) continue;
  const News& news = run.listen();
  if (!news.no_fence.empty()) return news.no_fence;
  const bool held = news.exit && news.exit->ok() && file_size(canary) == 0;
  return held ? "" : "culab's self-test of that protection failed";
}

}  // namespace

KeptRun::KeptRun(const Order& order, std::array<int, 3> streams) {
  const os::Path keeper = os::installation() / "lib/culab/culab-keeper";
  std::array<int, 2> ends{};
  if (!os::is_executable(keeper) ||
      ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot run " + keeper.string());
  socket_ = os::Descriptor(ends[0]);
  os::Descriptor theirs(ends[1]);
  const Strings command{keeper, std::to_string(theirs.number())};
  const auto arguments = os::pointers_to(command);

  keeper_ = ::fork();
  if (keeper_ < 0)
    throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (keeper_ == 0) {  // Other threads may hold locks: only system calls from here on.
    if (!order.at_terminal) ::setpgid(0, 0);
    for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, SIG_DFL);
    for (int stream = 0; stream < 3; ++stream) ::dup2(streams[stream], stream);
    ::fcntl(theirs.number(), F_SETFD, 0);
    ::execv(arguments[0], arguments.data());
    ::_exit(EXIT_FAILURE);
  }
  theirs = os::Descriptor();
  send_message(socket_, to_words(order));
}

/// False if nothing came in that time, or nothing more will.
bool KeptRun::hear(int milliseconds) {
  pollfd said{socket_.number(), POLLIN, 0};
  if (news_.all_ended || TEMP_FAILURE_RETRY(::poll(&said, 1, milliseconds)) <= 0) return false;
  const Strings message = receive_message(socket_);
  news_.all_ended = message.empty();
  if (message.empty()) return false;
  const std::string& kind = message[0];
  if (kind == word::not_started) news_.start_error = std::stoi(message.at(1));
  if (kind == word::no_fence) news_.no_fence = message.at(1);
  if (kind == word::refused) news_.refused = message.at(1);
  if (kind == word::typed) news_.typed = message.at(1);
  if (kind == word::sought_driver) news_.sought_driver = true;
  if (kind == word::paused) news_.paused = true;
  if (kind == word::ended) {
    news_.exit = os::Exit{std::stoi(message.at(1)), std::stoi(message.at(2))};
    news_.start = std::stod(message.at(3));
    news_.end = std::stod(message.at(4));
  }
  return true;
}

const News& KeptRun::listen() {
  while (hear(0)) continue;
  return news_;
}

void KeptRun::pass_on(int signal) const {
  send_message(socket_, {word::pass_on, std::to_string(signal)});
}

void KeptRun::signal_all(int signal) const {
  send_message(socket_, {word::signal_all, std::to_string(signal)});
}

void KeptRun::dismiss(const char* order) {
  if (keeper_ == 0) return;
  send_message(socket_, {order});
  while (hear(keeper_patience)) continue;
  if (!news_.all_ended) ::kill(keeper_, SIGKILL);
  const int keeper = std::exchange(keeper_, 0);
  TEMP_FAILURE_RETRY(::waitpid(keeper, nullptr, 0));
}

const std::string& why_no_fence() {
  static const std::string why = try_fence();
  return why;
}

}  // namespace culab::fence
