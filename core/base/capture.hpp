// Shortens what a process prints to an excerpt, in bounded memory.
#pragma once

#include <cstdint>
#include <string>

namespace culab {

/// The start and the end of what was printed, however much that is. A line of which only a part is
/// kept has `cut_mark` in place of the rest.
class Capture {
 public:
  /// Lines to keep of the start and of the end, and bytes of each.
  struct Limits {
    std::size_t head_lines, tail_lines, bytes;
  };

  Capture() = default;
  explicit Capture(Limits limits) : limits_(limits) {}

  void add(std::string_view text);

  [[nodiscard]] std::uint64_t lines() const { return lines_; }
  [[nodiscard]] std::string text() const;

 private:
  Limits limits_{16, 6, 2048};
  std::string head_, tail_;
  std::uint64_t lines_ = 0, head_lines_ = 0, bytes_ = 0;
  bool tail_starts_within_line_ = false;
};

}  // namespace culab
