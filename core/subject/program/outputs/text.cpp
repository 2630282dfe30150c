// A line is paired with the line of the other run that has the same words, whatever its place.

#include <fmt/format.h>

#include <unordered_map>

#include "base/text.hpp"
#include "subject/program/outputs/parts.hpp"
#include "subject/program/outputs/values.hpp"

namespace culab {
namespace {

struct NumberedLine {
  std::size_t number;
  std::string_view text;
};

using Lines = std::vector<NumberedLine>;
using LinesByForm = std::unordered_map<std::string, Lines>;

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

bool have_same_lines(Lines one, Lines other) {
  std::ranges::sort(one, {}, &NumberedLine::text);
  std::ranges::sort(other, {}, &NumberedLine::text);
  return std::ranges::equal(one, other, {}, &NumberedLine::text, &NumberedLine::text);
}

/// Of a long line, only the value.
std::string excerpt(std::string_view line, std::string_view value = {}) {
  constexpr std::size_t most_bytes = 100;
  const bool is_long = line.size() > most_bytes && !value.empty();
  return '"' + printable(shortened(trimmed(is_long ? value : line), most_bytes)) + '"';
}

/// The values at one place in all lines of a form.
struct Column {
  ColumnScale scale;
  double largest = 0, finest_place = INFINITY;
  bool has_fractions = false;

  void add(const PrintedValue& value) {
    has_fractions |= value.kind == PrintedValue::fraction;
    if (!std::isfinite(value.number)) return;
    if (value.kind == PrintedValue::fraction)
      finest_place = std::min(finest_place, value.last_place);
    scale.add(value.number);
    largest = std::max(largest, std::abs(value.number));
  }
};

bool are_alike(const PrintedValue& expected, const PrintedValue& actual, const Column& column,
               const Closeness& closeness) {
  constexpr double least_fine_place =
      1e-3;  // Of the magnitude. In "1.5", the last digit is no rounding.
  const auto either_is = [&](PrintedValue::Kind kind) {
    return expected.kind == kind || actual.kind == kind;
  };
  if (expected.text == actual.text || either_is(PrintedValue::address)) return true;
  if (either_is(PrintedValue::checksum)) return false;
  if (!column.has_fractions && !either_is(PrintedValue::fraction))
    return closeness.of_whole > 0 &&
           Closeness::within(expected.number, actual.number,
                             closeness.of_whole * std::abs(expected.number));

  const double mean = column.scale.mean();
  const double place =
      std::min(column.finest_place, actual.last_place > 0 ? actual.last_place : INFINITY);
  const bool may_round =
      std::isfinite(place) && (closeness.lenient || place <= least_fine_place * mean);
  return Closeness::within(
      expected.number, actual.number,
      std::max(closeness.allowance(expected.number, mean), may_round ? 1.5 * place : 0));
}

std::vector<PartComparison> compare_columns(const OutputPart& lines, const Lines& expected,
                                            const Lines& actual, const std::vector<Column>& columns,
                                            const Closeness& closeness) {
  std::vector<PartComparison> found(columns.size(), {.compared = expected.size()});
  for (std::size_t row = 0; row < expected.size(); ++row) {
    const NumberedLine &usual = expected[row], &other = actual[row];
    if (usual.text == other.text) continue;
    const auto wanted = read_printed_line(usual.text).values,
               given = read_printed_line(other.text).values;
    for (std::size_t index = 0; index < std::min(wanted.size(), given.size()); ++index) {
      const auto tell = [&] {
        return fmt::format("line {} of {} has {} in place of {}", other.number, lines.output,
                           excerpt(other.text, given[index].text),
                           excerpt(usual.text, wanted[index].text));
      };
      const double before = wanted[index].number, after = given[index].number;
      if (are_alike(wanted[index], given[index], columns[index], closeness)) {
        note_tolerated(found[index], before, after, columns[index].scale, closeness, tell);
        continue;
      }
      if (found[index].differing == 0) found[index].first_line = other.number;
      // From 100,000 on, %g prints a float with no fraction.
      const bool may_be_float = !columns[index].has_fractions && !closeness.lenient &&
                                before >= 1e5 && before < 1e6 &&
                                std::abs(before - after) <= between_programs.allowance(before, 0);
      note_difference(found[index], std::abs(before - after), [&] {
        return tell() +
               (may_be_float ? " (whole numbers must be equal, so print a float with %e)" : "");
      });
    }
  }
  return found;
}

void compare_values(const OutputPart& lines, const Lines& expected, const Lines& actual,
                    const Closeness& closeness, PartComparisons& parts) {
  constexpr double tiny = 1e-5;
  constexpr std::size_t few = 16, one_in_many = 1000;
  std::vector<Column> columns;
  for (const NumberedLine& line : expected) {
    const std::vector<PrintedValue> values = read_printed_line(line.text).values;
    columns.resize(std::max(columns.size(), values.size()));
    for (std::size_t index = 0; index < values.size(); ++index) columns[index].add(values[index]);
  }
  std::vector<PartComparison> found = compare_columns(lines, expected, actual, columns, closeness);
  // Among many numbers with few digits, some lie where the least change flips the last one.
  std::size_t differing = 0;
  for (const PartComparison& column : found) differing += column.differing;
  if (differing > 0 && differing * one_in_many <= expected.size() * columns.size()) {
    Closeness rounding = closeness;
    rounding.lenient = true;
    found = compare_columns(lines, expected, actual, columns, rounding);
  }
  const bool only_reordered =
      std::ranges::any_of(found, &PartComparison::differing) && have_same_lines(expected, actual);
  for (std::size_t index = 0; index < found.size(); ++index) {
    const Column& column = columns[index];
    found[index].is_tiny = column.has_fractions && expected.size() <= few && found.size() <= few &&
                           column.largest + found[index].largest_error < tiny;
    parts[{lines.output, lines.form, static_cast<int>(index)}] =
        only_reordered ? PartComparison{.compared = expected.size()} : found[index];
  }
  // Threads print in any order. But so does a wrong transposition write its numbers.
  if (only_reordered && !closeness.lenient)
    parts[{lines.output, lines.form, OutputPart::order_of_lines}] = {
        1, 1, actual[0].number,
        fmt::format("{} has the lines like {} in another order", lines.output,
                    excerpt(actual[0].text))};
  if (columns.empty()) parts[lines].compared = expected.size();
}

}  // namespace

void compare_text(const std::string& name, std::string_view expected, std::string_view actual,
                  const Closeness& closeness, PartComparisons& parts) {
  LinesByForm others = group_lines(actual);
  for (const auto& [form, lines] : group_lines(expected)) {
    const Lines twins = std::move(others[form]);
    others.erase(form);
    if (twins.size() == lines.size()) {
      compare_values({name, form}, lines, twins, closeness, parts);
      continue;
    }
    const bool fewer = twins.size() < lines.size();
    const NumberedLine& odd = fewer ? lines[twins.size()] : twins[lines.size()];
    parts[{name, form}] = {
        1, 1, odd.number,
        fmt::format("{} {} the line {}", name, fewer ? "lacks" : "also has", excerpt(odd.text))};
  }
  const auto first_new = std::ranges::min_element(
      others, {}, [](const auto& group) { return group.second[0].number; });
  if (first_new == others.end()) return;
  const NumberedLine& line = first_new->second[0];
  parts[{name}] = {1, 1, line.number,
                   fmt::format("{} has the new line {}", name, excerpt(line.text))};
}

}  // namespace culab
