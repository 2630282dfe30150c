#include "subject/program/outputs/not_finite.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/text.hpp"
#include "subject/program/outputs/values.hpp"

namespace culab {
namespace {

constexpr std::size_t most_program_bytes = std::size_t{256} << 20, most_shown_bytes = 100;

/// The value with a few letters before it, and with a few after it. Other letters may belong to
/// other values, so one of the two in a program is enough to show that it wrote the word itself.
Strings surroundings_of(std::string_view value, std::string_view line) {
  constexpr std::size_t letters = 3;
  const auto at = static_cast<std::size_t>(value.data() - line.data());
  Strings pieces;
  if (at >= letters) pieces.emplace_back(line.substr(at - letters, letters + value.size()));
  if (at + value.size() + letters <= line.size())
    pieces.emplace_back(line.substr(at, value.size() + letters));
  return pieces;
}

}  // namespace

std::optional<Incident> find_printed_nan(const std::string& printed, const os::Path& program) {
  std::optional<std::string> bytes;
  const auto is_in_program = [&](const std::string& piece) {
    if (!bytes) bytes = is_regular_file(program) ? os::read_file(program, most_program_bytes) : "";
    return contains(*bytes, piece);
  };
  for (const std::string& line : split(printed, '\n')) {
    for (const PrintedValue& value : read_printed_line(line).values) {
      if (has({"nan", "-nan", "NaN", "inf", "-inf"}, value.text) &&
          std::ranges::none_of(surroundings_of(value.text, line), is_in_program))
        return {{Symptom::not_finite, fmt::format("It printed {}: \"{}\".",
                                                  std::isnan(value.number) ? "NaN" : "infinity",
                                                  shortened(trimmed(line), most_shown_bytes))}};
    }
  }
  return std::nullopt;
}

}  // namespace culab
