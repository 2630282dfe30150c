#include "config/commas.hpp"

#include <fmt/format.h>

#include <bit>
#include <cstdlib>
#include <utility>

#include "base/text.hpp"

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

/// `spaced` tells that the list parts other items with a space, so its writer meant this as one.
bool groups_thousands(const Strings& pieces, bool spaced) {
  bool all_groups = pieces.size() > 1;
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    const bool group = digits(pieces[i - 1], 1, 3) && digits(pieces[i], 3, 3);
    if (group && (spaced || pieces[i].starts_with('0'))) return true;
    all_groups &= group;
  }
  return all_groups && std::has_single_bit(std::strtoull(join(pieces, "").c_str(), nullptr, 10));
}

bool has_decimal_comma(const Strings& pieces) {
  return pieces.size() == 2 && !contains(pieces[0], ".") && digits(pieces[1], 1, 20);
}

}  // namespace

void refuse_commas_in_numbers(const Node& list, bool fractions) {
  if (!list.flow) return;
  const std::vector<Clump> clumps = clumps_of(list);
  const bool spaced = clumps.size() > 1;
  for (const auto& [line, pieces] : clumps) {
    const bool decimal = fractions && spaced && has_decimal_comma(pieces);
    if (!decimal && !groups_thousands(pieces, spaced)) continue;
    throw Mistake(line, fmt::format("in '{}', a comma starts a new item; write {}, and put a space "
                                    "after each comma between items",
                                    join(pieces, ",").substr(0, 120),
                                    fractions ? "1_000 and 0.5" : "thousands as 1_000"));
  }
}

}  // namespace culab::config
