// Collects a config's mistakes, so that the user hears of all at once.
#pragma once

#include <fmt/format.h>

#include <string>
#include <utility>
#include <vector>

#include "base/error.hpp"

namespace culab::config {

/// Thrown to give up on one setting. Line 0 is the command line.
struct Mistake : std::runtime_error {
  Mistake(int line, const std::string& message) : std::runtime_error(message), line(line) {}

  template <class First, class... Rest>
  Mistake(int line, fmt::format_string<const First&, const Rest&...> pattern, const First& first,
          const Rest&... rest)
      : Mistake(line, fmt::format(pattern, first, rest...)) {}

  int line;
};

class Mistakes {
 public:
  explicit Mistakes(std::string file) : file_(std::move(file)) {}

  void add(int line, const std::string& message);

  /// Runs `read`, and notes the Mistake that it may throw. Tells whether it got through.
  template <class Function>
  bool attempt(const Function& read) {
    try {
      read();
      return true;
    } catch (const Mistake& mistake) {
      add(mistake.line, mistake.what());
      return false;
    }
  }

  [[nodiscard]] std::size_t count() const { return count_; }

  /// Throws a UsageError with a "file:line: cause" for each, if there are any.
  void throw_if_any() const;

 private:
  std::string file_;
  std::vector<std::pair<int, std::string>> found_;
  std::size_t count_ = 0;
};

}  // namespace culab::config
