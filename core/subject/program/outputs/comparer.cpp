#include "subject/program/outputs/comparer.hpp"

#include <fmt/format.h>

#include "base/digest.hpp"
#include "subject/program/outputs/values.hpp"

namespace culab {
namespace {

bool is_text(const std::string& bytes) {
  return bytes.find('\0') == std::string::npos;
}

std::string describe_part(const OutputPart& part) {
  constexpr std::size_t most_bytes = 60;
  if (part.output.empty()) return "files whose names change";
  if (part.form.empty()) return "whatever changes in " + part.output;
  const std::string lines =
      fmt::format("\"{}\" in {}", printable(shortened(part.form, most_bytes)), part.output);
  if (part.value == OutputPart::order_of_lines) return "the order of the lines " + lines;
  return part.value < 0 ? "the lines " + lines
                        : fmt::format("number {} of {}", part.value + 1, lines);
}

/// Standard output comes first, and the exit status last.
auto order_of(const PartComparisons::value_type& entry) {
  const auto& [part, found] = entry;
  return std::tuple(found.differing == 0, part.output != standard_output,
                    part.output == exit_status, found.first_line);
}

}  // namespace

PartComparisons OutputComparer::compare(const Outputs& other, bool also_identical) const {
  PartComparisons parts;
  for (const auto& [name, expected] : usual_) {
    if (!other.contains(name)) {
      parts[{name}] = {1, 1, 0, name + " is not written"};
      continue;
    }
    const std::string& actual = other.at(name);
    if (actual == expected && (!also_identical || name == exit_status)) continue;
    if (name == exit_status) {
      parts[{name}] = {1, 1, 0,
                       fmt::format("the program {}, where it otherwise {}", actual, expected)};
    } else if (is_text(expected) && is_text(actual)) {
      compare_text(name, expected, actual, closeness_, parts);
    } else {
      parts[{name}] = compare_binary(name, expected, actual, closeness_);
    }
  }
  for (const auto& [name, bytes] : other) {
    if (!usual_.contains(name))
      parts.try_emplace({}, PartComparison{1, 1, 0, name + " is written too"});
  }
  return parts;
}

bool OutputComparer::varies(const OutputPart& part) const {
  return varying_.contains(part) ||
         (part.value >= 0 && varying_.contains({part.output, part.form}));
}

void OutputComparer::learn_from(const Outputs& also_usual) {
  for (const auto& [part, found] : compare(also_usual, false)) {
    if (found.differing > 0) varying_.insert(part);
  }
}

std::optional<std::string> OutputComparer::find_difference(const Outputs& other) const {
  PartComparisons parts = compare(other, false);
  std::erase_if(
      parts, [&](const auto& entry) { return entry.second.differing == 0 || varies(entry.first); });
  if (parts.empty()) return std::nullopt;
  return std::ranges::min_element(parts, {}, order_of)->second.first;
}

Match OutputComparer::match(const Outputs& other) const {
  constexpr std::size_t most_left_out = 10;
  Match match;
  PartComparisons parts = compare(other, true);
  for (const OutputPart& part : varying_)
    match.left_out.push_back(describe_part(part) + ", which varies between runs of the reference");
  std::erase_if(parts, [&](const auto& entry) {
    const bool may_be_an_error =
        entry.second.is_tiny && entry.second.differing > 0 && closeness_.absolute == 0;
    if (may_be_an_error && !varies(entry.first))
      match.left_out.push_back(
          describe_part(entry.first) +
          ", which differs but is below 1e-5, so it may be a printed rounding error");
    return may_be_an_error || varies(entry.first);
  });
  if (const std::size_t count = match.left_out.size(); count > most_left_out) {
    match.left_out.resize(most_left_out);
    match.left_out.push_back(fmt::format("{} more", count - most_left_out));
  }

  double largest_error = 0;
  for (const auto& [part, found] : parts) {
    match.compared += found.compared;
    match.differing += found.differing;
    if (match.unsure.empty()) match.unsure = found.unsure;
    match.tolerated = std::max(match.tolerated, found.tolerated);
    if (!part.output.empty() && !has(match.outputs, part.output))
      match.outputs.push_back(part.output);
    if (found.largest_error <= largest_error) continue;
    largest_error = found.largest_error;
    match.largest = found.largest;
  }
  if (match.differing > 0)
    match.first = std::ranges::min_element(parts, {}, order_of)->second.first;
  return match;
}

bool OutputComparer::resembles(const Outputs& other) const {
  return std::ranges::any_of(compare(other, true), [](const auto& entry) {
    const OutputPart& part = entry.first;
    const bool is_file = part.output != standard_output && part.output != exit_status &&
                         !entry.second.first.ends_with(" is not written");
    return !part.output.empty() &&
           (is_file || (part.value >= 0 && part.form.find_first_not_of("# ") != std::string::npos));
  });
}

bool is_compared(const std::string& name, const std::optional<Strings>& chosen) {
  return name == exit_status || (chosen ? has(*chosen, name) : name != standard_error);
}

OutputDigests digests_of(const Outputs& outputs, const std::optional<Strings>& chosen) {
  constexpr std::size_t most_outputs = 20;
  constexpr const char* the_rest = "its other outputs";
  OutputDigests digests;
  for (const auto& [name, bytes] : outputs) {
    if (bytes.empty() || name == exit_status || !is_compared(name, chosen)) continue;
    Strings lines = is_text(bytes) ? split(bytes, '\n') : Strings{};
    for (std::string& line : lines) {
      PrintedLine read = read_printed_line(line);
      for (const PrintedValue& value : read.values) {
        if (value.kind == PrintedValue::fraction) {
          read.form += fmt::format(" {:.3e}", value.number);
        } else if (value.kind != PrintedValue::address) {
          read.form += " " + std::string(value.text);
        }
      }
      line = read.form;
    }
    const std::string own = digest(lines.empty() ? bytes : join(lines, "\n"));
    if (digests.size() < most_outputs) {
      digests[name] = own;
    } else {
      digests[the_rest] = digest(join({digests[the_rest], name, own}, "\n"));
    }
  }
  return digests;
}

}  // namespace culab
