#include "client/capture.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.hpp"
#include "model/units.hpp"

namespace culab {
namespace {

constexpr std::size_t most_head_lines = 16, most_tail_lines = 6, most_bytes = 2048;

}  // namespace

void Capture::add(std::string_view text) {
  lines_ += std::ranges::count(text, '\n');
  bytes_ += text.size();
  while (!text.empty() && head_lines_ < most_head_lines && head_.size() < most_bytes) {
    head_ += text.front();
    head_lines_ += text.front() == '\n' ? 1 : 0;
    text.remove_prefix(1);
  }
  tail_ += text;
  if (tail_.size() > most_bytes) tail_.erase(0, tail_.size() - most_bytes);
}

std::string Capture::text() const {
  Strings last = split(tail_, '\n');
  if (last.size() <= most_tail_lines && head_.size() + tail_.size() == bytes_) return head_ + tail_;
  if (last.size() > most_tail_lines) last.erase(last.begin(), last.end() - most_tail_lines);
  return fmt::format("{}{}[shortened from {}]\n{}\n", head_, head_.ends_with('\n') ? "" : "\n",
                     count_of(std::max<std::uint64_t>(1, lines_), "line"), join(last, "\n"));
}

}  // namespace culab
