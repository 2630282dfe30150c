// Small functions on strings and lists of them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace culab {

using Strings = std::vector<std::string>;

/// The pieces between separators, without a last empty one.
Strings split(std::string_view text, char separator);
std::string join(const Strings& pieces, std::string_view separator);

/// One list after the other.
Strings concat(Strings first, const Strings& second);

/// "a, b and c".
std::string listed(const Strings& items);

/// "1-3,7", as people and sbatch read it.
std::string format_ranges(const std::vector<std::size_t>& ascending);

std::string trimmed(std::string_view text);
bool contains(std::string_view text, std::string_view part);
bool has(const Strings& items, std::string_view item);
/// Appends the item, unless the list has it already.
void add_once(Strings& items, const std::string& item);
bool all_digits(std::string_view text);

/// Stands where a text was cut within a line. Whatever is cut before it is stored must have it, so
/// that the piece of a secret which the cut leaves can still be found and masked.
constexpr const char* cut_mark = "…";

/// The text if it has at most so many bytes, and otherwise its start and then `cut_mark`.
std::string shortened(std::string_view text, std::size_t most_bytes);

/// Valid UTF-8 in which control characters, except newlines and tabs, are shown as symbols.
std::string printable(std::string_view text);

/// One word for a POSIX shell.
std::string shell_word(std::string_view text);

/// "did you mean 'x'?" if one is near, and in any case what there is.
std::string suggest(std::string_view given, const Strings& known);

template <class Items>
Strings names_in(const Items& items) {
  Strings names;
  names.reserve(items.size());
  for (const auto& item : items) names.push_back(item.name);
  return names;
}

}  // namespace culab
