#pragma once

#include <cstdint>
#include <string>

namespace culab {

/// The start and the end of what was printed, however much that is.
class Capture {
 public:
  void add(std::string_view text);

  [[nodiscard]] std::uint64_t lines() const { return lines_; }
  [[nodiscard]] std::string text() const;

 private:
  std::string head_, tail_;
  std::uint64_t lines_ = 0, head_lines_ = 0, bytes_ = 0;
};

}  // namespace culab
