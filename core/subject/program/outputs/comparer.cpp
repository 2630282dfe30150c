#include "subject/program/outputs/comparer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <unordered_map>

#include "base/text.hpp"
#include "subject/program/outputs/values.hpp"

namespace culab {
namespace {

using Part = OutputComparer::Part;

/// The first of each part.
struct Difference {
  std::size_t line = 0;
  std::string clause;
};

using Differences = std::map<Part, Difference>;

// Sums of floats in another order differ by about this much. %g prints some as whole numbers.
constexpr double rounding = 1e-3, rounding_of_whole = 1e-5;

bool are_close(double one, double other, double share, double least) {
  if (!std::isfinite(one) || !std::isfinite(other))
    return one == other || (std::isnan(one) && std::isnan(other));
  return std::abs(one - other) <= std::max(least, share * std::max(std::abs(one), std::abs(other)));
}

bool are_alike(const PrintedValue& one, const PrintedValue& other) {
  const auto either_is = [&](PrintedValue::Kind kind) {
    return one.kind == kind || other.kind == kind;
  };
  if (either_is(PrintedValue::address)) return true;
  if (either_is(PrintedValue::checksum)) return one.text == other.text;
  if (!either_is(PrintedValue::fraction))
    return are_close(one.number, other.number, rounding_of_whole, 0);
  const double last_place = std::max(one.last_place, other.last_place);
  return are_close(one.number, other.number, rounding, std::max(rounding, 1.5 * last_place));
}

struct NumberedLine {
  std::size_t number;
  std::string_view text;
};

using LinesByForm = std::unordered_map<std::string, std::vector<NumberedLine>>;

LinesByForm group_lines(std::string_view text) {
  LinesByForm groups;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (std::string form = read_printed_line(line).form; !form.empty())
      groups[std::move(form)].push_back({number, line});
  }
  return groups;
}

/// Threads and streams print in any order.
bool have_same_lines(std::vector<NumberedLine> one, std::vector<NumberedLine> other) {
  std::ranges::sort(one, {}, &NumberedLine::text);
  std::ranges::sort(other, {}, &NumberedLine::text);
  return std::ranges::equal(one, other, {}, &NumberedLine::text, &NumberedLine::text);
}

std::string excerpt(std::string_view line, std::string_view value = {}) {
  constexpr std::size_t most_bytes = 100;
  return '"' +
         printable(shortened(
             line.size() > most_bytes && !value.empty() ? std::string(value) : trimmed(line),
             most_bytes)) +
         '"';
}

void compare_lines(const Part& lines, const NumberedLine& usual, const NumberedLine& other,
                   Differences& found) {
  if (usual.text == other.text) return;
  const auto expected = read_printed_line(usual.text).values,
             actual = read_printed_line(other.text).values;
  for (std::size_t index = 0; index < std::min(expected.size(), actual.size()); ++index) {
    if (are_alike(expected[index], actual[index])) continue;
    const auto [entry, is_new] =
        found.try_emplace({lines.output, lines.form, static_cast<int>(index)});
    if (is_new)
      entry->second = {other.number,
                       fmt::format("line {} of {} has {} in place of {}", other.number,
                                   lines.output, excerpt(other.text, actual[index].text),
                                   excerpt(usual.text, expected[index].text))};
  }
}

void compare_text(const std::string& name, std::string_view usual, std::string_view other,
                  Differences& found) {
  const LinesByForm expected = group_lines(usual);
  LinesByForm actual = group_lines(other);
  for (const auto& [form, lines] : expected) {
    const std::vector<NumberedLine> twins = std::move(actual[form]);
    actual.erase(form);
    if (twins.size() != lines.size()) {
      const bool fewer = twins.size() < lines.size();
      const NumberedLine& odd = fewer ? lines[twins.size()] : twins[lines.size()];
      found[{name, form}] = {
          odd.number,
          fmt::format("{} {} the line {}", name, fewer ? "lacks" : "also has", excerpt(odd.text))};
    } else if (!have_same_lines(lines, twins)) {
      for (std::size_t index = 0; index < lines.size(); ++index)
        compare_lines({name, form}, lines[index], twins[index], found);
    }
  }
  const auto first_new = std::ranges::min_element(
      actual, {}, [](const auto& group) { return group.second[0].number; });
  if (first_new == actual.end()) return;
  const NumberedLine& line = first_new->second[0];
  found[{name}] = {line.number, fmt::format("{} has the new line {}", name, excerpt(line.text))};
}

/// Whole numbers that are read as floats are tiny, and must be equal.
template <class Float>
bool differ_by_rounding(std::string_view usual, std::string_view other) {
  constexpr double least_real = 1e-20;
  if (usual.size() != other.size() || usual.size() % sizeof(Float) != 0) return false;
  for (std::size_t at = 0; at < usual.size(); at += sizeof(Float)) {
    if (usual.substr(at, sizeof(Float)) == other.substr(at, sizeof(Float))) continue;
    Float expected = 0, actual = 0;
    std::memcpy(&expected, &usual[at], sizeof(Float));
    std::memcpy(&actual, &other[at], sizeof(Float));
    if (!(std::abs(expected) + std::abs(actual) > least_real) ||
        !are_close(expected, actual, rounding, rounding))
      return false;
  }
  return true;
}

void compare_bytes(const std::string& name, std::string_view usual, std::string_view other,
                   Differences& found) {
  if (differ_by_rounding<float>(usual, other) || differ_by_rounding<double>(usual, other)) return;
  const auto first = std::ranges::mismatch(usual, other).in1;
  found[{name}] = {0, fmt::format("{} differs from byte {} on", name, first - usual.begin())};
}

Differences compare_all(const Outputs& usual, const Outputs& other) {
  Differences found;
  for (const auto& [name, expected] : usual) {
    if (!other.contains(name)) {
      found[{name}] = {0, name + " is not written"};
      continue;
    }
    const std::string& actual = other.at(name);
    if (actual == expected) continue;
    if (name == exit_status) {
      found[{name}] = {SIZE_MAX,
                       fmt::format("the program {}, where it usually {}", actual, expected)};
    } else if (expected.find('\0') != expected.npos || actual.find('\0') != actual.npos) {
      compare_bytes(name, expected, actual, found);
    } else {
      compare_text(name, expected, actual, found);
    }
  }
  for (const auto& [name, bytes] : other) {
    if (!usual.contains(name)) found.try_emplace({}, Difference{0, name + " is written too"});
  }
  return found;
}

}  // namespace

void OutputComparer::learn_from(const Outputs& also_usual) {
  for (const auto& [part, difference] : compare_all(usual_, also_usual)) varying_.insert(part);
}

std::optional<std::string> OutputComparer::find_difference(const Outputs& other) const {
  Differences found = compare_all(usual_, other);
  std::erase_if(found, [&](const auto& entry) {
    const Part& part = entry.first;
    return varying_.contains(part) || varying_.contains({part.output, part.form});
  });
  if (found.empty()) return std::nullopt;
  return std::ranges::min_element(found, {},
                                  [](const auto& entry) {
                                    return std::pair(entry.first.output != standard_output,
                                                     entry.second.line);
                                  })
      ->second.clause;
}

}  // namespace culab
