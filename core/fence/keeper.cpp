#include "fence/keeper.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "base/signals.hpp"
#include "base/system.hpp"
#include "fence/family.hpp"
#include "fence/order.hpp"
#include "fence/recording.hpp"
#include "fence/redirection.hpp"
#include "fence/refusal.hpp"

namespace culab::fence {
namespace {

constexpr double same_signal_window = 0.5;

/// A check run could write through them, or take what the real run should read.
void close_inherited_descriptors() {
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    const int number = std::stoi(entry.path().filename());
    if (number > STDERR_FILENO) ::fcntl(number, F_SETFD, FD_CLOEXEC);
  }
}

class Keeper {
 public:
  Keeper(const os::Descriptor& socket, Order order) : socket_(socket), order_(std::move(order)) {}

  void run();

 private:
  void start();
  [[noreturn]] void become_program(const os::Descriptor& go);
  bool reap();
  bool obey(const Strings& message);
  void take_signals();
  void serve();
  void tell(const Strings& words) const { send_message(socket_, words); }

  const os::Descriptor& socket_;
  Order order_;
  std::optional<Redirection> redirection_;
  std::optional<Recording> recording_;
  std::optional<Supervision> supervision_;
  os::Descriptor signals_;
  sigset_t mask_before_{};
  std::map<int, double> got_signal_at_;
  int program_ = 0;  // 0 once it has ended.
  double start_ = 0, held_up_ = 0;
  bool released_ = false, abandoned_ = false;
};

void Keeper::become_program(const os::Descriptor& go) {
  os::Command& command = order_.command;
  if (is_check_run(order_.mode)) {
    ::setsid();
    close_inherited_descriptors();
  } else if (!order_.at_terminal) {
    ::setpgid(0, 0);
  }
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::sigprocmask(SIG_SETMASK, &mask_before_, nullptr);
  for (std::string& entry : command.environment) ::putenv(entry.data());
  if (std::string byte; !go.read_into(byte)) ::_exit(EXIT_FAILURE);
  try {
    if (redirection_) install_filter(Stops::of_check_run);
    if (recording_) install_filter(Stops::of_recorded_run);
  } catch (const std::system_error& error) {
    tell({word::no_fence, error.what()});
    ::_exit(EXIT_FAILURE);
  }
  const auto arguments = os::pointers_to(command.arguments);
  if (command.folder.empty() || ::chdir(command.folder.c_str()) == 0)
    ::execvp(arguments[0], arguments.data());
  tell({word::not_started, std::to_string(errno)});
  ::_exit(EXIT_FAILURE);
}

void Keeper::start() {
  sigset_t taken;
  ::sigemptyset(&taken);
  for (const int number : os::signals_for_programs) ::sigaddset(&taken, number);
  ::sigaddset(&taken, SIGCHLD);
  std::signal(SIGCHLD, SIG_DFL);
  ::sigprocmask(SIG_BLOCK, &taken, &mask_before_);
  signals_ = os::Descriptor(::signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK));
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  if (order_.mode == Mode::fenced) redirection_.emplace(order_.layer, order_.shared);
  if (order_.mode == Mode::recorded) recording_.emplace(order_.layer);

  os::Pipe go = os::make_pipe();
  program_ = ::fork();
  if (program_ < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (program_ == 0) {
    go.write = os::Descriptor();
    become_program(go.read);
  }
  std::signal(SIGXFSZ, SIG_IGN);
  const os::Descriptor nothing(::open("/dev/null", O_RDWR));
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    ::dup2(nothing.number(), stream);
  if (redirection_) supervision_.emplace(program_, *redirection_);
  if (recording_) supervision_.emplace(program_, *recording_);
  start_ = os::now();
  if (!go.write.write("!")) throw std::system_error(errno, std::generic_category(), "start");
}

/// False when no process is left.
bool Keeper::reap() {
  int status = 0;
  const pid_t thread = ::waitpid(-1, &status, WNOHANG | WUNTRACED | __WALL);
  if (thread <= 0) return thread == 0;
  ::raise(SIGCHLD);  // There may be more, but culab is heard in between.
  if (WIFSTOPPED(status) && supervision_) {
    const double stopped_at = os::now();
    supervision_->on_stop(thread, status);
    held_up_ += os::now() - stopped_at;
  } else if (WIFSTOPPED(status)) {
    if (thread == program_) tell({word::paused});
  } else if (thread == program_) {
    program_ = 0;
    // Copying the earlier versions of files is not the program's time.
    tell({word::ended, std::to_string(WIFEXITED(status) ? WEXITSTATUS(status) : 0),
          std::to_string(WIFSIGNALED(status) ? WTERMSIG(status) : 0),
          fmt::format("{}", start_ + (recording_ ? held_up_ : 0)), fmt::format("{}", os::now())});
  }
  return true;
}

void Keeper::take_signals() {
  for (signalfd_siginfo info{}; ::read(signals_.number(), &info, sizeof info) > 0;)
    got_signal_at_[static_cast<int>(info.ssi_signo)] = os::now();
}

/// False if the run is over.
bool Keeper::obey(const Strings& message) {
  abandoned_ = message.empty();
  released_ = !abandoned_ && message[0] == word::release;
  if (abandoned_ || released_ || message[0] == word::end) return false;
  const int number = std::stoi(message.at(1));
  if (message[0] == word::signal_all) {
    signal_descendants(number);
    return true;
  }
  // What reached the keeper too came from the terminal or a scheduler, and reached the program.
  const auto got = got_signal_at_.extract(number);
  if (got && os::now() - got.mapped() < same_signal_window) return true;
  if (program_ == 0) {
    signal_descendants(number);
  } else {
    ::kill(order_.at_terminal ? program_ : -program_, number);
  }
  return true;
}

void Keeper::serve() {
  while (true) {
    std::array<pollfd, 2> sources{{{signals_.number(), POLLIN, 0}, {socket_.number(), POLLIN, 0}}};
    ::poll(sources.data(), sources.size(), -1);
    take_signals();
    if (!reap() || (sources[1].revents != 0 && !obey(receive_message(socket_)))) return;
  }
}

void Keeper::run() {
  try {
    start();
    serve();
  } catch (const Refusal& refusal) {
    tell({word::refused, refusal.what()});
  } catch (const std::system_error& error) {
    if (supervision_) {
      tell({word::refused,
            fmt::format("make a system call that culab could not redirect ({})", error.what())});
    } else if (program_ > 0) {
      tell({word::no_fence, error.what()});
    } else {
      tell({word::not_started, std::to_string(error.code().value())});
    }
  }
  if (!released_) kill_descendants();
  if (redirection_ && redirection_->sought_driver()) tell({word::sought_driver});
  if (abandoned_) {
    for (const std::string& folder : concat(order_.shared, {order_.layer})) os::remove_tree(folder);
  } else if (recording_) {
    if (recording_->typed()) tell({word::typed, *recording_->typed()});
    if (const std::string missed = recording_->finish(); !missed.empty())
      tell({word::refused, missed});
  }
}

}  // namespace

void keep(const os::Descriptor& socket) {
  ::fcntl(socket.number(), F_SETFD, FD_CLOEXEC);
  if (const Strings order = receive_message(socket); !order.empty())
    Keeper(socket, order_from(order)).run();
}

}  // namespace culab::fence
