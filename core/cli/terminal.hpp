// What goes to the terminal. Other people's text cannot send it escape codes.
#pragma once

#include <string>
#include <string_view>

namespace culab::cli {

void say(std::string_view line);
void complain(std::string_view line);

/// From now on `say` writes to standard error, since standard output is a program's.
void leave_output_to_program();

/// One line that rewrites itself, if standard error is a terminal.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  [[nodiscard]] bool visible() const { return width_ > 0; }
  void show(const std::string& text);

 private:
  std::size_t width_;
  double window_start_ = 0;
  int shown_in_window_ = 0;
};

}  // namespace culab::cli
