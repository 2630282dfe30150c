// Catches commas within numbers: to YAML, [1,000, 2,500] is four items.

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <functional>
#include <utility>

#include "base/text.hpp"
#include "config/keys.hpp"

namespace culab::config {
namespace {

bool digits(const std::string& text, std::size_t least, std::size_t most) {
  return all_digits(text) && text.size() >= least && text.size() <= most;
}

/// Items that only a comma parts, with no space.
struct Clump {
  int line = 0;
  Strings pieces;
};

std::vector<Clump> clumps_of(const Node& list) {
  std::vector<Clump> clumps;
  const Node* last = nullptr;
  for (const NodePointer& item : list.items) {
    if (last == nullptr || last->line != item->line ||
        std::cmp_not_equal(last->column + last->text.size() + 1, item->column))
      clumps.push_back({item->line});
    clumps.back().pieces.push_back(item->text);
    last = item.get();
  }
  return clumps;
}

std::uint64_t leading_number(const std::string& text) {
  return std::strtoull(text.c_str(), nullptr, 10);
}

bool is_power_of_two(const std::string& text) {
  return std::has_single_bit(leading_number(text));
}

/// Whether its items only rise or only fall, which the halves of [1,500, 2,500] do not.
bool is_in_order(const Node& list) {
  const auto number = [](const NodePointer& item) { return std::atof(item->text.c_str()); };
  return std::ranges::is_sorted(list.items, std::less{}, number) ||
         std::ranges::is_sorted(list.items, std::greater{}, number);
}

/// Whether they look like two values of a sweep, as 64,128 and 100,200 do, and 1,500 does not.
bool are_neighbours(const std::string& left, const std::string& right, bool in_order) {
  return (is_power_of_two(left) && is_power_of_two(right)) ||
         (in_order && (left == "0" || leading_number(right) <= 10 * leading_number(left)));
}

/// `spaced` tells that the list parts other items with a space, so its writer may mean this as one.
bool groups_thousands(const Strings& pieces, bool spaced, bool in_order) {
  bool all_groups = pieces.size() > 1;
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    const bool group = digits(pieces[i - 1], 1, 3) && digits(pieces[i], 3, 3);
    if (group && pieces[i].starts_with('0')) return true;
    if (group && spaced && !are_neighbours(pieces[i - 1], pieces[i], in_order)) return true;
    all_groups &= group;
  }
  return all_groups && is_power_of_two(join(pieces, ""));
}

bool has_decimal_comma(const Strings& pieces, bool in_order) {
  return pieces.size() == 2 && !contains(pieces[0], ".") && digits(pieces[1], 1, 20) &&
         !(in_order && std::ranges::all_of(pieces, is_power_of_two));
}

}  // namespace

void refuse_commas_in_numbers(const Node& list, bool fractions) {
  if (!list.flow) return;
  const std::vector<Clump> clumps = clumps_of(list);
  const bool spaced = clumps.size() > 1, in_order = is_in_order(list);
  for (const auto& [line, pieces] : clumps) {
    const bool decimal = fractions && spaced && has_decimal_comma(pieces, in_order);
    if (!decimal && !groups_thousands(pieces, spaced, in_order)) continue;
    throw Mistake(line,
                  "in '{}', a comma starts a new item; write {}, and put a space after each comma "
                  "between items",
                  join(pieces, ",").substr(0, 120),
                  fractions ? "1_000 and 0.5" : "thousands as 1_000");
  }
}

}  // namespace culab::config
