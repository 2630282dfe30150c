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
  if (tail_.size() > limits_.bytes) tail_.erase(0, tail_.size() - limits_.bytes);
}

std::string Capture::text() const {
  Strings last = split(tail_, '\n');
  if (last.size() <= limits_.tail_lines && head_.size() + tail_.size() == bytes_)
    return head_ + tail_;
  if (last.size() > limits_.tail_lines) last.erase(last.begin(), last.end() - limits_.tail_lines);
  return fmt::format("{}{}[shortened from {}]\n{}\n", head_, head_.ends_with('\n') ? "" : "\n",
                     count_of(std::max<std::uint64_t>(1, lines_), "line"), join(last, "\n"));
}

}  // namespace culab
