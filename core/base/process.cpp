#include "base/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <map>
#include <system_error>
#include <thread>

#include "base/signals.hpp"
#include "base/system.hpp"

namespace culab::os {
namespace {

std::vector<std::string> environment_of(const Command& command) {
  const std::vector<std::string>& changes = command.environment;
  std::vector<std::string> all = changes;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "=") + 1);
    const auto changes_it = [&](const std::string& change) { return change.starts_with(name); };
    if (!command.without.empty() && name.starts_with(command.without)) continue;
    if (std::ranges::none_of(changes, changes_it)) all.emplace_back(*entry);
  }
  return all;
}

/// A killed process holds its GPU for a moment, and under a tool it is not our own child.
void await_group(pid_t group) {
  constexpr double limit = 5;  // One may have a parent elsewhere that never reaps it.
  for (const double started = now(); ::kill(-group, 0) == 0 && now() - started < limit;) {
    if (::waitpid(-group, nullptr, WNOHANG) <= 0)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
  std::vector<char*> result;
  result.reserve(strings.size() + 1);
  for (const std::string& text : strings) result.push_back(const_cast<char*>(text.c_str()));
  result.push_back(nullptr);
  return result;
}

std::string describe(Exit exit) {
  if (exit.signal == 0) return fmt::format("exited with code {}", exit.code);
  // glibc has had these names only since 2.32.
  static const std::map<int, std::string> names{
      {SIGABRT, "SIGABRT"}, {SIGBUS, "SIGBUS"},   {SIGFPE, "SIGFPE"},   {SIGHUP, "SIGHUP"},
      {SIGILL, "SIGILL"},   {SIGINT, "SIGINT"},   {SIGKILL, "SIGKILL"}, {SIGPIPE, "SIGPIPE"},
      {SIGSEGV, "SIGSEGV"}, {SIGTERM, "SIGTERM"}, {SIGTRAP, "SIGTRAP"}};
  const std::string name =
      names.contains(exit.signal) ? names.at(exit.signal) : fmt::format("signal {}", exit.signal);
  return fmt::format("was killed by {} ({})", name, ::strsignal(exit.signal));
}

Process::Process(const Command& command) {
  Pipe input = make_pipe(), out = make_pipe(), err = make_pipe(), failure = make_pipe();
  const auto environment = environment_of(command);
  const auto argv = pointers_to(command.arguments), envp = pointers_to(environment);
  const pid_t parent = ::getpid();
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);  // A container's first process may never reap the orphans.

  id_ = ::fork();
  if (id_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (id_ == 0) {  // Other threads may hold locks: only system calls from here on.
    ::setpgid(0, 0);
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::signal(SIGPIPE, SIG_DFL);
    ::dup2(input.read.number(), STDIN_FILENO);
    ::dup2(out.write.number(), STDOUT_FILENO);
    ::dup2(err.write.number(), STDERR_FILENO);
    if (::getppid() == parent && (command.folder.empty() || ::chdir(command.folder.c_str()) == 0)) {
      ::execvpe(argv[0], argv.data(), envp.data());
    }
    const char cause = static_cast<char>(errno);
    ::_exit(failure.write.write({&cause, 1}) ? 127 : 126);
  }

  failure.write = Descriptor();
  if (std::string cause; failure.read.read_into(cause)) {
    ::waitpid(id_, nullptr, 0);
    throw std::system_error(cause[0], std::generic_category(),
                            "cannot run " + command.arguments[0]);
  }
  input_ = std::move(input.write);
  out_ = std::move(out.read);
  err_ = std::move(err.read);
}

Process::~Process() {
  ::kill(-id_, SIGKILL);
  ::kill(id_, SIGKILL);  // In case it left its group.
  TEMP_FAILURE_RETRY(::waitpid(id_, nullptr, 0));
  await_group(id_);
}

void Process::write(std::string_view text) {
  if (!input_.write(text)) close_input();
}

bool Process::read(std::string& out, std::string& err, int milliseconds) {
  std::array<pollfd, 2> streams{{{out_.number(), POLLIN, 0}, {err_.number(), POLLIN, 0}}};
  // With both streams closed the child is about to end, and poll would sleep through that.
  if (!out_ && !err_) milliseconds = std::min(milliseconds, 1);
  if (::poll(streams.data(), streams.size(), milliseconds) <= 0) return false;
  if (streams[0].revents != 0 && !out_.read_into(out)) out_ = Descriptor();
  if (streams[1].revents != 0 && !err_.read_into(err)) err_ = Descriptor();
  return true;
}

std::optional<Exit> Process::exit() const {
  // Left unreaped, so that its id cannot be reused before the destructor kills the group.
  siginfo_t info{};
  if (::waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == 0) return {};
  return info.si_code == CLD_EXITED ? Exit{.code = info.si_status} : Exit{.signal = info.si_status};
}

void Process::signal(int number) const {
  ::kill(id_, number);
}

Completed run(const Command& command, Patience patience) {
  Process process(command);
  process.close_input();
  Completed completed;
  while (true) {
    if (patience == Patience::until_interrupted) throw_if_interrupted();
    const auto exit = process.exit();
    if (!process.read(completed.out, completed.err, exit ? 0 : 20) && exit) {
      completed.exit = *exit;
      return completed;
    }
  }
}

}  // namespace culab::os
