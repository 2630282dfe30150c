#include "model/profile.hpp"

#include <fmt/format.h>

#include "base/units.hpp"

namespace culab {

std::vector<HotLine> hottest_lines(const Profile& profile) {
  constexpr std::size_t most = 3;
  constexpr double least_share = 0.05;
  std::vector<HotLine> lines;
  for (const HotLine& line : profile.lines) {
    if (line.share >= least_share && lines.size() < most) lines.push_back(line);
  }
  return lines;
}

std::string no_such_kernel(const std::string& name, const Strings& launched) {
  Strings names;
  for (const std::string& one : launched) {
    add_once(names, one);
  }
  return fmt::format("it launches no kernel called '{}'.{}", name,
                     names.empty() ? "" : " Choose among " + join(names, ", ") + ".");
}

std::string no_such_launch(const std::string& name, std::size_t launches) {
  return fmt::format("{} is launched only {}. Choose an earlier launch.", name,
                     launches == 1 ? "once" : count_of(launches, "time"));
}

}  // namespace culab
