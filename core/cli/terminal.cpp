#include "cli/terminal.hpp"

#include <algorithm>
#include <cstdio>

#include "base/system.hpp"
#include "report/markdown.hpp"

namespace culab::cli {
namespace {

constexpr const char* clear_line = "\r\033[K";

std::FILE* our_output = stdout;

}  // namespace

void leave_output_to_program() {
  our_output = stderr;
}

void say(std::string_view line) {
  std::fputs((printable(line) + '\n').c_str(), our_output);
}

void complain(std::string_view line) {
  std::fflush(stdout);
  std::fputs((printable(line) + '\n').c_str(), stderr);
}

ProgressLine::ProgressLine() : width_(os::terminal_width()) {}

ProgressLine::~ProgressLine() {
  if (visible()) std::fputs(clear_line, stderr);
}

void ProgressLine::show(const std::string& text) {
  // A burst gets through, so that the line is right when a slow variant begins, but no flood.
  if (os::now() - window_start_ > 0.2)
    std::tie(window_start_, shown_in_window_) = std::pair(os::now(), 0);
  if (!visible() || ++shown_in_window_ > 8) return;
  std::string line = printable(text.substr(0, std::min(text.find('\n'), 4 * width_)));
  while (markdown::display_width(line) >= width_ || line != printable(line)) line.pop_back();
  std::fputs((clear_line + line).c_str(), stderr);
}

}  // namespace culab::cli
