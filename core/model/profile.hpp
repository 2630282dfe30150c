// What --explain reads of one kernel.
#pragma once

#include <algorithm>
#include <functional>

#include "model/counters.hpp"
#include "model/observed.hpp"

namespace culab {

struct HotLine {
  SourceLine place;
  double share = 0;   // Of the kernel's samples.
  std::string stall;  // CUPTI's word for what warps most often waited for there.
};

struct Profile {
  Kernel kernel;
  SourceLine launched_at;  // In a program.
  Counters counters;
  std::vector<HotLine> lines;  // The hottest first.
  std::string stall;           // Of the whole kernel.
};

/// The few that take a real share of the time, the longest first. `seconds` gives an item's time.
template <class Item>
std::vector<Item> worth_explaining(std::vector<Item> items, const auto& seconds) {
  constexpr std::size_t most = 3;
  constexpr double least_share = 0.1, least_seconds = 10e-6;
  double total = 0;
  for (const Item& item : items) total += std::invoke(seconds, item);
  std::ranges::stable_sort(items, std::greater{}, seconds);
  std::size_t count = 1;
  while (count < std::min(most, items.size()) &&
         std::invoke(seconds, items[count]) >= std::max(least_seconds, least_share * total))
    ++count;
  items.resize(std::min(count, items.size()));
  return items;
}

}  // namespace culab
