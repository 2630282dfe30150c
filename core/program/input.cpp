#include "program/input.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "base/pseudo_terminal.hpp"

namespace culab {
namespace {

constexpr std::size_t most_input_bytes = std::size_t{64} << 20, most_typed_bytes = 16 << 10;
constexpr int relay_pipe_bytes = 1 << 20;
constexpr const char* own_input = "/proc/self/fd/0";

std::size_t bytes_waiting_in(int descriptor) {
  int count = 0;
  ::ioctl(descriptor, FIONREAD, &count);
  return count;
}

short events_of(int descriptor, int milliseconds = 0) {
  pollfd input{descriptor, POLLIN, 0};
  ::poll(&input, 1, milliseconds);
  return input.revents;
}

void write_input(const os::Descriptor& to, std::string_view bytes) {
  if (!to.write(bytes))
    throw std::system_error(errno, std::generic_category(), "cannot hand on the input");
}

}  // namespace

StandardInput::StandardInput(os::Path file) : file_(std::move(file)) {
  struct stat status{};
  if (!file_.empty()) return;
  if (::fstat(STDIN_FILENO, &status) != 0) {
    file_ = "/dev/null";
  } else if (::isatty(STDIN_FILENO) != 0) {
    source_ = Source::terminal;
    known_ = false;
  } else if (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)) {
    source_ = Source::pipe;
    peek_at_closed_pipe();
  } else {
    source_ = Source::own_file;
    offset_ = std::max<std::int64_t>(0, ::lseek(STDIN_FILENO, 0, SEEK_CUR));
    size_ = std::max<std::int64_t>(0, status.st_size - offset_);
    bytes_.resize(std::min(size_, most_input_bytes));
    bytes_.resize(std::max(0L, ::pread(STDIN_FILENO, bytes_.data(), bytes_.size(), offset_)));
  }
}

/// As after `echo 2 3 |`. tee leaves the bytes in the pipe, for the real run.
void StandardInput::peek_at_closed_pipe() {
  known_ = false;
  if ((events_of(STDIN_FILENO) & POLLHUP) == 0) return;
  const std::size_t waiting = bytes_waiting_in(STDIN_FILENO);
  os::Pipe copy = os::make_pipe();
  if (waiting > 0 && ::tee(STDIN_FILENO, copy.write.number(), waiting, SPLICE_F_NONBLOCK) < 0)
    return;
  copy.write = os::Descriptor();
  while (copy.read.read_into(bytes_)) continue;
  known_ = bytes_.size() == waiting;
}

int StandardInput::open_for_check_run() {
  baited_ = !known_;
  relaying_ = false;
  if (source_ == Source::terminal) {
    os::PseudoTerminal terminal = os::open_pseudo_terminal();
    ours_ = std::move(terminal.ours);
    theirs_ = std::move(terminal.theirs);
    write_input(ours_, baited_ ? "\n" : bytes_ + "\4\4");  // Ctrl-D, for the line and the input.
    events_of(theirs_.number(), 1000);                     // It takes a moment to arrive.
  } else if (baited_) {
    os::Pipe pipe = os::make_pipe();
    ours_ = std::move(pipe.write);
    theirs_ = std::move(pipe.read);
    write_input(ours_, "\n");
  } else if (source_ == Source::pipe) {
    theirs_ = os::Descriptor(::memfd_create("input", MFD_CLOEXEC));
    write_input(theirs_, bytes_);
    ::lseek(theirs_.number(), 0, SEEK_SET);
  } else {
    theirs_ = os::open_to_read(source_ == Source::own_file ? own_input : file_);
    ::lseek(theirs_.number(), offset_, SEEK_SET);
  }
  return theirs_.number();
}

bool StandardInput::bait_was_taken() const {
  return baited_ && bytes_waiting_in(theirs_.number()) == 0;
}

int StandardInput::open_for_real_run() {
  baited_ = false;
  if (source_ == Source::named_file) return (theirs_ = os::open_to_read(file_)).number();
  if (source_ != Source::pipe) return STDIN_FILENO;

  os::Pipe pipe = os::make_pipe();
  ours_ = std::move(pipe.write);
  theirs_ = std::move(pipe.read);
  ::fcntl(ours_.number(), F_SETFL, O_NONBLOCK);
  ::fcntl(ours_.number(), F_SETPIPE_SZ, relay_pipe_bytes);
  bytes_.clear();
  peeked_ = 0;
  relaying_ = true;
  return theirs_.number();
}

/// From our own input, into `unsent_`.
void StandardInput::take(std::size_t count) {
  unsent_.resize(count);
  unsent_.resize(std::max(0L, TEMP_FAILURE_RETRY(::read(STDIN_FILENO, unsent_.data(), count))));
  bytes_.append(unsent_, 0, most_input_bytes - bytes_.size());
  size_ += unsent_.size();
  if (unsent_.empty()) ours_ = os::Descriptor();
}

/// A program that does not read must leave the pipe as it is: it may feed a loop of the shell's.
bool StandardInput::relay() {
  if (peeked_ > 0U) {
    if (bytes_waiting_in(ours_.number()) == *peeked_) return false;
    take(*std::exchange(peeked_, std::nullopt));
    unsent_.clear();
  } else if (unsent_.empty() && events_of(STDIN_FILENO) == 0) {
    return false;
  } else if (peeked_) {
    const ssize_t count = ::tee(STDIN_FILENO, ours_.number(), relay_pipe_bytes, SPLICE_F_NONBLOCK);
    peeked_ = count > 0 ? std::optional<std::size_t>(count) : std::nullopt;
  } else if (unsent_.empty()) {
    take(std::clamp<std::size_t>(bytes_waiting_in(STDIN_FILENO), 1, relay_pipe_bytes));
  } else {
    const ssize_t count = ::write(ours_.number(), unsent_.data(), unsent_.size());
    if (count <= 0) return false;
    unsent_.erase(0, count);
  }
  return true;
}

bool StandardInput::serve() {
  return relaying_ && ours_ && relay();
}

void StandardInput::end_real_run(const std::optional<std::string>& typed) {
  if (peeked_ > 0U) serve();
  relaying_ = false;
  ours_ = os::Descriptor();
  if (source_ == Source::terminal) bytes_ = typed.value_or("");
  known_ = source_ != Source::terminal || typed;
}

std::string StandardInput::why_not_repeatable() const {
  if (source_ == Source::pipe && size_ > most_input_bytes)
    return "it read over 64 MiB from a pipe. Give it that input as a file, with <.";
  if (source_ == Source::terminal && (!known_ || bytes_.size() > most_typed_bytes))
    return "culab could not keep what was typed. Give it that input through a pipe or a file.";
  return "";
}

std::optional<PipedInput> StandardInput::summary() const {
  if (size_ == 0) return std::nullopt;
  return PipedInput{size_, digest(bytes_)};
}

}  // namespace culab
