#include "base/capture.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"

namespace culab {

void Capture::add(std::string_view text) {
  lines_ += std::ranges::count(text, '\n');
  bytes_ += text.size();
  while (!text.empty() && head_lines_ < limits_.head_lines && head_.size() < limits_.bytes) {
    head_ += text.front();
    head_lines_ += text.front() == '\n' ? 1 : 0;
    text.remove_prefix(1);
  }
  tail_ += text;
  if (tail_.size() <= limits_.bytes) return;
  const std::size_t dropped = tail_.size() - limits_.bytes;
  tail_starts_within_line_ = tail_[dropped - 1] != '\n';
  tail_.erase(0, dropped);
}

std::string Capture::text() const {
  Strings last = split(tail_, '\n');
  if (last.size() <= limits_.tail_lines && head_.size() + tail_.size() == bytes_)
    return head_ + tail_;
  if (tail_starts_within_line_) last.front().insert(0, cut_mark);
  if (last.size() > limits_.tail_lines) last.erase(last.begin(), last.end() - limits_.tail_lines);
  const std::string first = head_.ends_with('\n') ? head_ : head_ + cut_mark + "\n";
  return fmt::format("{}[shortened from {}]\n{}\n", first,
                     count_of(std::max<std::uint64_t>(1, lines_), "line"), join(last, "\n"));
}

}  // namespace culab
