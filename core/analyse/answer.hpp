// An experiment's answer in a line, computed from its results.
#pragma once

#include "analyse/view.hpp"

namespace culab {

/// How text from users and plugins is written: escaped for Markdown, or plain for a terminal.
struct Style {
  std::string (*text)(std::string_view);
  std::string (*name)(std::string_view);
};

using Picked = std::vector<const Result*>;

Picked pick(Rows rows, const auto& wanted) {
  Picked picked;
  for (const Result& result : rows) {
    if (wanted(result)) picked.push_back(&result);
  }
  return picked;
}

std::string answer(const Run& run, const View& view, const Style& style);

/// "With n = 10, ", or nothing if there is only one case.
std::string with_case(const View& view, const Result& result, const Style& style);

std::string first_sentence(const std::string& text);

/// Its place, if it has one, and its first sentence.
std::string tell_finding(const Finding& finding, const Style& style);

/// "fill crashed, as expected.", and a sentence that says why.
std::string tell_failure(const Result& result, const Style& style);

}  // namespace culab
