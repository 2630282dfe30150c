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

/// "crashed".
std::string_view verb_for(Status failure);

/// "Double free in kernel, thread (1,0,0) of block (0,0,0), at file.cu:12".
std::string describe_complaint(const Complaint& complaint, const Style& style);

}  // namespace culab
