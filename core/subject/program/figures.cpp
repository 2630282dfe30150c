#include "subject/program/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "subject/program/printed_number.hpp"

namespace culab {
namespace {

constexpr std::size_t longest_line = std::size_t{64} << 10;

std::string_view without_indent(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

/// "s" is not the start of "steps".
bool starts_with_words(std::string_view text, std::string_view words) {
  text = without_indent(text);
  return text.starts_with(words) && (words.empty() || !is_letter(words, words.size() - 1) ||
                                     !is_part_of_name(text, words.size()));
}

/// "loss" is not the end of "val_loss" or "val/loss", nor the start of "loss2".
bool stands_alone(std::string_view line, std::size_t at, std::string_view words, bool spaced) {
  const std::size_t end = at + words.size();
  const bool joined = at > 1 && contains("-/.", line.substr(at - 1, 1)) && is_letter(line, at - 2);
  if (is_part_of_name(words, 0) && at > 0 && (is_part_of_name(line, at - 1) || joined))
    return false;
  return !is_part_of_name(line, end - 1) ||
         !(spaced ? is_part_of_name(line, end) : is_letter(line, end));
}

/// As Python's None, Fortran's stars for a number that does not fit, and PyTorch's tensor(nan) do.
bool says_no_value(std::string_view text) {
  std::string word(text.substr(0, std::min(text.find_first_of(" ,;\r"), longest_number)));
  for (char& letter : word)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  word.erase(0, word.find_last_of("([") + 1);
  word.resize(std::min(word.find_first_of(")]"), word.size()));
  return word.starts_with("**") ||
         has({"none", "null", "n/a", "undefined", "nan", "-nan", "inf", "-inf"}, word);
}

/// Colours end in a letter, as in "\e[1mloss", which would join the name.
std::string without_colours(std::string_view line) {
  std::string plain(line);
  for (std::size_t at = 0; (at = plain.find("\033[", at)) != plain.npos;)
    plain.erase(at,
                std::min(plain.find_first_not_of("0123456789;", at + 2), plain.size()) + 1 - at);
  return plain;
}

std::optional<Figure> find_last(std::string_view line, const OutputMetric& metric) {
  std::optional<Figure> last;
  if (line.find(metric.after) == line.npos) return last;
  const std::string before = trimmed(metric.before);
  for (std::size_t at = 0; (at = line.find(before, at)) != line.npos; ++at) {
    const bool in_name = before.empty() && at > 0 && is_part_of_name(line, at - 1);
    if (before.empty() ? !may_start_number(line, at) ||
                             (in_name && (is_letter(line, at) || line.substr(at).starts_with('-')))
                       : !stands_alone(line, at, before, before != metric.before))
      continue;
    const std::string_view rest = without_indent(line.substr(at + before.size()));
    const auto number = read_number(rest);
    if (!number && !before.empty() && says_no_value(rest))
      last = {.problem = fmt::format("the output has '{}' where the number should be",
                                     shortened(rest.substr(0, rest.find(' ')), longest_number))};
    if (!number) continue;

    const bool ends_name = in_name && is_digit(line, at);  // As the 0 of "gpu0:12 ms" does.
    const std::size_t longest = ends_name ? number->length : longest_reading(rest, number->length);
    const auto fits = [&](std::size_t end) {
      return starts_with_words(rest.substr(end), metric.after);
    };
    if (fits(number->length) && (longest == number->length || !metric.after.empty())) {
      last = {number->value};
    } else if (fits(longest)) {
      last = {.problem = fmt::format("'{}' could be read in more than one way. Print a plain "
                                     "number, or include the separator or suffix in the pattern",
                                     shortened(rest.substr(0, longest), longest_number))};
    }
    at = rest.data() - line.data() + longest - 1;
  }
  return last;
}

}  // namespace

void FigureReader::add(std::string_view text) {
  if (metrics_.empty()) return;
  for (std::size_t end = 0; (end = text.find('\n')) != text.npos; text.remove_prefix(end + 1)) {
    read_line(unfinished_.append(text.substr(0, end)));
    unfinished_.clear();
  }
  unfinished_ += text;
  if (unfinished_.size() > longest_line) unfinished_.erase(0, unfinished_.size() - longest_line);
}

Figures FigureReader::finish() {
  read_line(unfinished_);
  return figures_;
}

void FigureReader::read_line(std::string_view line) {
  const std::string plain = without_colours(line);
  for (const OutputMetric& metric : metrics_) {
    if (const auto figure = find_last(plain, metric)) figures_[metric.name] = *figure;
  }
}

Figures join_streams(Figures out, const Figures& err) {
  for (const auto& [name, second] : err) {
    Figure& first = out.try_emplace(name, second).first->second;
    if (!second.problem.empty()) first = second;
    const bool same =
        first.value == second.value || (std::isnan(first.value) && std::isnan(second.value));
    if (!first.problem.empty() || same) continue;
    first.problem = fmt::format(
        "the pattern gives {} on standard output and {} on standard error, and which came last "
        "cannot be told. Add text to the pattern that only one of the lines has",
        first.value, second.value);
  }
  return out;
}

}  // namespace culab
