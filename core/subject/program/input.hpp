// A program's standard input, which its check runs must get just as its real run does.
//
// A file can be read again. What comes from a terminal or an open pipe is known only once the real
// run has read it. Until then a check run gets a bait: if it takes that, the real run must go
// first.
#pragma once

#include "base/files.hpp"
#include "model/observed.hpp"

namespace culab {

class StandardInput {
 public:
  static StandardInput from_file(os::Path file);
  static StandardInput from_text(std::string text);
  static StandardInput from_culabs_own();

  /// The descriptor stays open until the next call of either.
  int open_for_check_run();
  int open_for_real_run();

  /// Call it often while a run is under way. True if it had something to do.
  bool serve();

  [[nodiscard]] bool bait_was_taken() const;

  /// `typed` is what the real run read from a terminal, if that is known.
  void end_real_run(const std::optional<std::string>& typed);

  /// Why no check run can have what the real run had, or nothing.
  [[nodiscard]] std::string why_not_repeatable() const;

  /// Of what the real run took from a pipe, or was given in a file, on the command line.
  [[nodiscard]] std::optional<PipedInput> summary() const;

 private:
  enum class Source : std::uint8_t { named_file, text, own_file, pipe, terminal };

  explicit StandardInput(Source source) : source_(source) {}

  void peek_at_closed_pipe();
  void hand_on();
  void take_what_was_read();
  int open_again();

  Source source_;
  os::Path file_;
  std::int64_t offset_ = 0;  // Of an `own_file`, where it starts.
  std::string bytes_;        // The first 64 MiB. They are kept in memory alone.
  std::size_t size_ = 0;
  bool known_ = true;

  os::Descriptor theirs_, ours_;
  bool baited_ = false, relaying_ = false;
  std::size_t handed_on_ = 0;  // Bytes that are in both pipes, until the program reads them.
};

/// All of culab's own standard input, if that is a file, or a pipe that has something in it.
std::string read_piped_input();

}  // namespace culab
