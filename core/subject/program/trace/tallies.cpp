#include "subject/program/trace/tallies.hpp"

#include <algorithm>

namespace culab {

void TallyBook::add(event::TextId name, double seconds, bool counts) {
  TimeTotal& tally = tallies_[name];
  tally.count += counts ? 1 : 0;
  tally.seconds += seconds;
}

std::vector<TimeTotal> TallyBook::finish(const Texts& texts) const {
  constexpr std::size_t most_names = 50;
  std::map<std::string, TimeTotal> by_name;
  for (const auto& [id, more] : tallies_) {
    if (texts[id].empty()) continue;
    TimeTotal& tally = by_name[texts[id]];
    tally = {texts[id], tally.count + more.count, tally.seconds + more.seconds};
  }
  std::vector<TimeTotal> all;
  for (const auto& [name, tally] : by_name) all.push_back(tally);
  std::ranges::stable_sort(all, std::greater{}, &TimeTotal::seconds);
  all.resize(std::min(all.size(), most_names));
  return all;
}

}  // namespace culab
