#include "sass/listing.hpp"

#include <map>
#include <sstream>

namespace culab::sass {
namespace {

/// From "/*0840*/ @!P0 LDS R2, [R4] ;".
Instruction read_instruction(const std::string& line, const Frames& frames) {
  std::istringstream words(line.substr(line.find("*/") + 2));
  std::string word, operands;
  words >> word;
  const bool conditional = word.starts_with('@');
  if (conditional) words >> word;
  std::getline(words, operands);
  return {word.substr(0, word.find_first_of(".;")), word + operands, conditional, frames};
}

}  // namespace

std::string between(const std::string& text, std::string_view start, std::string_view end) {
  const std::size_t at = text.find(start);
  if (at == text.npos) return "";
  const std::size_t first = at + start.size();
  return text.substr(first, text.find(end, first) - first);
}

std::vector<Instruction> read_instructions(std::string_view listing, const std::string& symbol) {
  const std::size_t start = listing.find("\n.text." + symbol + ":\n");
  if (start == listing.npos) return {};
  std::istringstream lines(
      std::string(listing.substr(start, listing.find("\n//--", start) - start)));
  std::vector<Instruction> code;
  std::map<std::string, int> labels;
  Frames frames;
  std::string routine;
  bool frames_are_used = false;
  for (std::string line; std::getline(lines, line);) {
    line.erase(0, line.find_first_not_of(" \t"));
    if (line.starts_with("//## File \"")) {
      if (frames_are_used) frames.clear();
      frames_are_used = false;
      frames.push_back(between(line, "\"", "\", line") + ":" + between(line, "\", line ", " "));
    } else if (line.starts_with("/*")) {
      code.push_back(read_instruction(line, frames));
      code.back().routine = routine;
      frames_are_used = true;
    } else if (line.ends_with(':')) {
      line.pop_back();
      labels[line] = static_cast<int>(code.size());
      if (line.starts_with('$')) routine = line;
    }
  }
  for (Instruction& instruction : code) {
    const auto label = labels.find(between(instruction.text, "`(", ")"));
    if (instruction.is("BRA", "CALL") && label != labels.end() &&
        label->second < static_cast<int>(code.size()))
      instruction.target = label->second;
  }
  return code;
}

}  // namespace culab::sass
