#include "base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <numeric>

namespace culab {
namespace {

constexpr char32_t replacement_character = 0xFFFD;

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (lower(letter) == lower(to[i - 1]) ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

Strings split(std::string_view text, char separator) {
  Strings pieces;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    pieces.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

std::string join(const Strings& pieces, std::string_view separator) {
  std::string text;
  for (const std::string& piece : pieces) {
    if (&piece != pieces.data()) text += separator;
    text += piece;
  }
  return text;
}

Strings concat(Strings first, const Strings& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string listed(const Strings& items) {
  if (items.size() < 2) return join(items, "");
  return join({items.begin(), items.end() - 1}, ", ") + " and " + items.back();
}

std::string format_ranges(const std::vector<std::size_t>& ascending) {
  Strings ranges;
  for (std::size_t first = 0, last = 0; first < ascending.size(); first = ++last) {
    while (last + 1 < ascending.size() && ascending[last + 1] == ascending[last] + 1) ++last;
    ranges.push_back(first == last ? std::to_string(ascending[first])
                                   : fmt::format("{}-{}", ascending[first], ascending[last]));
  }
  return join(ranges, ",");
}

std::string trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return "";
  return std::string(text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1));
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool has(const Strings& items, std::string_view item) {
  return std::ranges::find(items, item) != items.end();
}

void add_once(Strings& items, const std::string& item) {
  if (!has(items, item)) items.push_back(item);
}

bool all_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::string shortened(std::string_view text, std::size_t most_bytes) {
  if (text.size() <= most_bytes) return std::string(text);
  const auto continues_character = [](char byte) { return (byte & 0xC0) == 0x80; };
  std::size_t end = most_bytes;
  while (end > 0 && continues_character(text[end])) --end;
  return std::string(text.substr(0, end)) + cut_mark;
}

std::string printable(std::string_view text) {
  namespace utf = boost::locale::utf;
  std::u32string letters;
  for (const auto* at = text.begin(); at != text.end();) {
    const auto* start = at;
    char32_t letter = utf::utf_traits<char>::decode(at, text.end());
    // Boost's own conversions also skip what follows a bad byte, which may be a digit.
    if (!utf::is_valid_codepoint(letter)) {
      letter = replacement_character;
      at = start + 1;
    }
    if (letter < U' ' && letter != U'\n' && letter != U'\t') letter += U'␀';
    const bool unfit = (letter >= 0x7F && letter < 0xA0) || letter == 0xFFFE || letter == 0xFFFF;
    letters += unfit ? replacement_character : letter;
  }
  return boost::locale::conv::utf_to_utf<char>(letters);
}

std::string shell_word(std::string_view text) {
  const auto safe = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           contains("_-./=,:+", std::string(1, static_cast<char>(letter)));
  };
  if (!text.empty() && std::ranges::all_of(text, safe)) return std::string(text);
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
}

std::string suggest(std::string_view given, const Strings& known) {
  if (known.empty()) return "there are none";
  const auto distance = [&](const std::string& name) {
    return edit_distance(given.substr(0, 100), name);
  };
  const std::string& nearest = *std::ranges::min_element(known, {}, distance);
  const bool near = distance(nearest) <= std::max<std::size_t>(2, nearest.size() / 2);
  return near ? fmt::format("did you mean '{}'? The choices are: {}", nearest, join(known, ", "))
              : "the choices are: " + join(known, ", ");
}

}  // namespace culab
