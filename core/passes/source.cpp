#include "passes/source.hpp"

#include <algorithm>
#include <functional>
#include <regex>
#include <utility>

#include "build/toolkit.hpp"

namespace culab {
namespace {

constexpr std::size_t most_file_bytes = std::size_t{4} << 20;

/// The line itself or, if it is only a brace, the last with code before it.
int last_statement(const Strings& source, int line) {
  if (std::cmp_greater(line, source.size())) return line;
  for (int number = line; number >= 1; --number) {
    const std::string& text = source[number - 1];
    const std::string code = trimmed(text.substr(0, text.find("//")));
    if (!code.empty() && code != "}" && !code.starts_with('#')) return number;
  }
  return line;
}

/// The line itself if it divides by a variable, or else the first after it that does.
int next_division(const Strings& source, int line) {
  constexpr int most_lines_on = 15;
  static const std::regex division(R"((^|[^*/])[/%]=?\s*[A-Za-z_(])");
  const int last = std::min(line + most_lines_on, static_cast<int>(source.size()));
  for (int number = line; number <= last; ++number) {
    const std::string& text = source[number - 1];
    if (std::regex_search(text.substr(0, std::min(text.find("//"), most_quoted_bytes)), division))
      return number;
  }
  return line;
}

/// A warp waits for its stores as it ends, and the samples fall on the kernel's closing brace. A
/// division of 64-bit numbers has no line of its own, and so takes that of the code before it.
void move_to_their_statements(std::vector<HotLine>& lines, const os::Path& folder) {
  std::vector<HotLine> moved;
  for (HotLine hot : lines) {
    if (hot.stall == "drain")
      hot.place.line = last_statement(read_source(folder / hot.place.file), hot.place.line);
    if (has(hot.mix.marks, marks::integer_division) &&
        2 * hot.mix.share_of(InstructionKind::integer) > hot.mix.total())
      hot.place.line = next_division(read_source(folder / hot.place.file), hot.place.line);
    const auto known = std::ranges::find(moved, hot.place, &HotLine::place);
    if (known == moved.end()) {
      moved.push_back(hot);
    } else {
      known->share += hot.share;
      for (const auto& [kind, share] : hot.mix.shares) known->mix.shares[kind] += share;
      for (const std::string& mark : hot.mix.marks) {
        if (!has(known->mix.marks, mark)) known->mix.marks.push_back(mark);
      }
    }
  }
  std::ranges::stable_sort(moved, std::greater{}, &HotLine::share);
  lines = moved;
}

}  // namespace

bool is_users_source(const os::Path& path) {
  std::error_code absent;
  return is_regular_file(path, absent) && !is_foreign_file(path);
}

Strings read_source(const os::Path& path) {
  std::error_code absent;
  if (!is_regular_file(path, absent)) return {};
  return split(os::read_file(path, most_file_bytes), '\n');
}

SourceLine quote_line(const os::Path& path, int line) {
  return quote_from(read_source(path), path.filename(), line);
}

void finish_profiles(std::vector<Profile>& profiles, const os::Path& folder) {
  std::erase_if(profiles, [](const Profile& profile) { return profile.counters.cycles <= 0; });
  for (Profile& profile : profiles) {
    move_to_their_statements(profile.lines, folder);
    for (HotLine& hot : profile.lines)
      hot.place = quote_line(folder / hot.place.file, hot.place.line);
  }
}

}  // namespace culab
