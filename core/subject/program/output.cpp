#include "subject/program/output.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/pseudo_terminal.hpp"

namespace culab {
namespace {

constexpr int output_pipe_bytes = 1 << 20;  // So that the program seldom waits for culab.

bool are_one_file(int left, int right) {
  struct stat first{}, second{};
  return ::fstat(left, &first) == 0 && ::fstat(right, &second) == 0 &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino &&
         (!S_ISCHR(first.st_mode) || ::isatty(left) != 0);
}

}  // namespace

OutputStreams::OutputStreams(bool pass_through, Take take_out, Take take_err)
    : streams_{{{std::move(take_out), pass_through ? STDOUT_FILENO : -1},
                {std::move(take_err), pass_through ? STDERR_FILENO : -1}}} {
  open(streams_[0]);
  if (!pass_through || !are_one_file(STDOUT_FILENO, STDERR_FILENO)) open(streams_[1]);
}

void OutputStreams::open(Stream& stream) {
  stream.terminal = ::isatty(stream.onward) != 0;
  if (stream.terminal) {
    os::PseudoTerminal terminal = os::open_pseudo_terminal();
    stream.ours = std::move(terminal.ours);
    stream.theirs = std::move(terminal.theirs);
    os::copy_terminal_size(stream.onward, stream.ours.number());
    return;
  }
  os::Pipe pipe = os::make_pipe();
  stream.ours = std::move(pipe.read);
  stream.theirs = std::move(pipe.write);
  ::fcntl(stream.ours.number(), F_SETPIPE_SZ, output_pipe_bytes);
}

int OutputStreams::their_err() const {
  return streams_[1].theirs ? streams_[1].theirs.number() : their_out();
}

void OutputStreams::close_theirs() {
  for (Stream& stream : streams_) stream.theirs = os::Descriptor();
}

void OutputStreams::read_one(Stream& stream) {
  std::string text;
  const bool open = stream.ours.read_into(text);
  const bool passed = stream.onward < 0 || os::write_all(stream.onward, text);
  if (!passed) error_ = errno;
  if (stream.terminal) os::copy_terminal_size(stream.onward, stream.ours.number());
  stream.take(text);
  if (!open || !passed) stream.ours = os::Descriptor();
}

bool OutputStreams::read(int other, int milliseconds) {
  std::array<pollfd, 3> sources{{{streams_[0].ours.number(), POLLIN, 0},
                                 {streams_[1].ours.number(), POLLIN, 0},
                                 {other, POLLIN, 0}}};
  ::poll(sources.data(), sources.size(), milliseconds);
  for (const std::size_t i : {0, 1}) {
    if (sources[i].revents != 0) read_one(streams_[i]);
  }
  return sources[0].revents != 0 || sources[1].revents != 0;
}

}  // namespace culab
