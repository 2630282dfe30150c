#include "subject/program/compare_output.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace culab {
namespace {

/// Takes out of both what they have in common, in the form that `shape` gives.
void cancel(Strings& left, Strings& right, const auto& shape) {
  std::erase_if(left, [&](const std::string& line) {
    const auto twin = std::ranges::find(right, shape(line), shape);
    if (twin == right.end()) return false;
    right.erase(twin);
    return true;
  });
}

std::string without_numbers(std::string line) {
  std::erase_if(line, [](char letter) { return contains("0123456789.e+- ", {&letter, 1}); });
  return line;
}

}  // namespace

std::string extra_lines(const std::string& fuller, const std::string& other) {
  Strings extra = split(fuller, '\n'), missing = split(other, '\n');
  cancel(extra, missing, [](const std::string& line) { return line; });
  cancel(extra, missing, without_numbers);
  return join(extra, "\n");
}

}  // namespace culab
