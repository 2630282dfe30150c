#include "subject/program/input.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "base/digest.hpp"
#include "base/pseudo_terminal.hpp"

namespace culab {
namespace {

constexpr std::size_t most_input_bytes = std::size_t{64} << 20, most_typed_bytes = 16 << 10;
constexpr int relay_pipe_bytes = 1 << 20;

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
    throw std::system_error(errno, std::generic_category(),
                            "cannot pass standard input on to the program");
}

}  // namespace

StandardInput StandardInput::from_file(os::Path file) {
  StandardInput input(Source::named_file);
  input.file_ = std::move(file);
  return input;
}

StandardInput StandardInput::from_text(std::string text) {
  StandardInput input(Source::text);
  input.bytes_ = std::move(text);
  return input;
}

StandardInput StandardInput::from_culabs_own() {
  struct stat status{};
  if (::fstat(STDIN_FILENO, &status) != 0) return from_file("/dev/null");
  StandardInput input(Source::own_file);
  if (::isatty(STDIN_FILENO) != 0) {
    input.source_ = Source::terminal;
    input.known_ = false;
  } else if (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)) {
    input.source_ = Source::pipe;
    input.peek_at_closed_pipe();
  } else {
    input.file_ = "/proc/self/fd/0";
    input.offset_ = std::max<std::int64_t>(0, ::lseek(STDIN_FILENO, 0, SEEK_CUR));
    input.size_ = std::max<std::int64_t>(0, status.st_size - input.offset_);
    std::string& bytes = input.bytes_;
    bytes.resize(std::min(input.size_, most_input_bytes));
    bytes.resize(std::max(0L, ::pread(STDIN_FILENO, bytes.data(), bytes.size(), input.offset_)));
  }
  return input;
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

/// From its start.
int StandardInput::open_again() {
  if (file_.empty()) {
    theirs_ = os::Descriptor(::memfd_create("input", MFD_CLOEXEC));
    write_input(theirs_, bytes_);
  } else {
    theirs_ = os::open_to_read(file_);
  }
  ::lseek(theirs_.number(), offset_, SEEK_SET);
  return theirs_.number();
}

int StandardInput::open_for_check_run() {
  baited_ = !known_;
  if (source_ == Source::terminal) {
    os::PseudoTerminal terminal = os::open_pseudo_terminal();
    ours_ = std::move(terminal.ours);
    theirs_ = std::move(terminal.theirs);
  } else if (baited_) {
    os::Pipe pipe = os::make_pipe();
    ours_ = std::move(pipe.write);
    theirs_ = std::move(pipe.read);
  } else {
    return open_again();
  }
  write_input(ours_, baited_ ? "\n" : bytes_);
  if (baited_ || !bytes_.empty()) events_of(theirs_.number(), 1000);  // A terminal takes a moment.
  return theirs_.number();
}

bool StandardInput::bait_was_taken() const {
  return baited_ && bytes_waiting_in(theirs_.number()) == 0;
}

int StandardInput::open_for_real_run() {
  baited_ = false;
  if (source_ == Source::named_file || source_ == Source::text) return open_again();
  if (source_ != Source::pipe) return STDIN_FILENO;

  os::Pipe pipe = os::make_pipe();
  ours_ = std::move(pipe.write);
  theirs_ = std::move(pipe.read);
  for (const int end : {ours_.number(), STDIN_FILENO}) ::fcntl(end, F_SETPIPE_SZ, relay_pipe_bytes);
  bytes_.clear();
  relaying_ = true;
  return theirs_.number();
}

/// Copies what is waiting into the program's pipe, which is empty, and leaves it in our own. What
/// the program does not read stays there for the shell's next command.
void StandardInput::hand_on() {
  ssize_t count = ::tee(STDIN_FILENO, ours_.number(), relay_pipe_bytes, SPLICE_F_NONBLOCK);
  if (count < 0 && errno == EINVAL) {  // It is a socket.
    std::string bytes(::fcntl(ours_.number(), F_GETPIPE_SZ), '\0');
    count = ::recv(STDIN_FILENO, bytes.data(), bytes.size(), MSG_PEEK | MSG_DONTWAIT);
    if (count > 0) write_input(ours_, bytes.substr(0, count));
  }
  if (count > 0) handed_on_ = count;
  if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) ours_ = os::Descriptor();
}

void StandardInput::take_what_was_read() {
  const std::size_t count = std::exchange(handed_on_, 0) - bytes_waiting_in(theirs_.number());
  std::string bytes(std::min(count, bytes_waiting_in(STDIN_FILENO)), '\0');
  if (bytes.empty()) return;
  bytes.resize(std::max(0L, TEMP_FAILURE_RETRY(::read(STDIN_FILENO, bytes.data(), bytes.size()))));
  bytes_.append(bytes, 0, most_input_bytes - bytes_.size());
  size_ += bytes.size();
}

bool StandardInput::serve() {
  if (!relaying_ || !ours_ || bytes_waiting_in(theirs_.number()) > 0) return false;
  take_what_was_read();
  if (events_of(STDIN_FILENO) == 0) return false;
  hand_on();
  return true;
}

void StandardInput::end_real_run(const std::optional<std::string>& typed) {
  if (std::exchange(relaying_, false)) take_what_was_read();
  ours_ = os::Descriptor();
  if (source_ == Source::terminal) bytes_ = typed.value_or("");
  known_ = source_ != Source::terminal || typed;
}

std::string StandardInput::why_not_repeatable() const {
  if (source_ == Source::pipe && size_ > most_input_bytes)
    return "the program read over 64 MiB from a pipe, which is more than culab keeps to run it "
           "again. Give it that input as a file, with <.";
  if (source_ == Source::terminal && (!known_ || bytes_.size() > most_typed_bytes))
    return "culab could not record what was typed, so it cannot run the program again. Give it "
           "that input through a pipe or a file.";
  return "";
}

std::optional<PipedInput> StandardInput::summary() const {
  if (size_ == 0) return std::nullopt;
  return PipedInput{size_, digest(bytes_)};
}

std::string read_piped_input() {
  constexpr int milliseconds_for_writer = 100;
  if (::isatty(STDIN_FILENO) != 0 || events_of(STDIN_FILENO, milliseconds_for_writer) == 0)
    return "";
  const os::Descriptor own(::dup(STDIN_FILENO));
  std::string text;
  while (own && own.read_into(text)) continue;
  return text;
}

}  // namespace culab
