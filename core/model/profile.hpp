// What --explain reads of one kernel.
#pragma once

#include <algorithm>
#include <functional>
#include <map>

#include "model/counters.hpp"
#include "model/instruction_kind.hpp"
#include "model/observed.hpp"

namespace culab {

/// With --kernel and --launch.
struct KernelChoice {
  std::string kernel;      // Empty for the longest.
  std::size_t launch = 0;  // From 1; 0 for the first, or the first with the longest's grid.

  bool operator==(const KernelChoice&) const = default;
};

/// The instructions of a kernel, or of one of its lines.
struct Mix {
  /// By the name of the InstructionKind. Each is a share of all instructions that the kernel
  /// issued.
  std::map<std::string, double> shares;
  Strings marks;

  [[nodiscard]] double share_of(std::same_as<InstructionKind> auto... kinds) const {
    const auto one = [&](InstructionKind kind) {
      const auto found = shares.find(std::string(name_of(kind)));
      return found != shares.end() ? found->second : 0;
    };
    return (one(kinds) + ...);
  }

  [[nodiscard]] double total() const {
    double sum = 0;
    for (const auto& [kind, share] : shares) sum += share;
    return sum;
  }

  bool operator==(const Mix&) const = default;
};

struct HotLine {
  SourceLine place;
  double share = 0;   // Of the kernel's samples.
  std::string stall;  // CUPTI's word for what warps most often waited for there.
  Mix mix;
};

struct Profile {
  Kernel kernel;
  SourceLine launched_at;  // In a program.
  Counters counters;
  std::vector<HotLine> lines;  // The hottest first.
  std::string stall;           // Of the whole kernel.
  Mix mix;
};

/// The lines that a report quotes.
std::vector<HotLine> hottest_lines(const Profile& profile);

/// Why what was chosen cannot be read.
std::string no_such_kernel(const std::string& name, const Strings& launched);
std::string no_such_launch(const std::string& name, std::size_t launches);

/// The few that take a real share of the time, the longest first, or just one if the user chooses.
/// `seconds` gives an item's time.
template <class Item>
std::vector<Item> worth_explaining(std::vector<Item> items, const auto& seconds,
                                   const KernelChoice& choice) {
  const std::size_t most = choice == KernelChoice{} ? 3 : 1;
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
