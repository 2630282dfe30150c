// Scores the search on spaces that were measured in full. Usage: culab-score-search FOLDER
//
// Each .csv there has a heading, then a line for each allowed combination: the parameters' values
// and last its time, which is inf if it failed. A score is the best time over the best found.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "base/files.hpp"
#include "base/parallel.hpp"
#include "space/search.hpp"

using namespace culab;

namespace {

constexpr std::array budgets{50, 100, 200};
constexpr std::size_t seeds = 30;

using Scores = std::array<double, budgets.size()>;

struct Measured {
  std::vector<std::size_t> sizes;
  std::map<Point, double> times;
  double best = INFINITY;
};

Measured read_space(const os::Path& file) {
  std::vector<Strings> rows;
  for (const std::string& line : split(os::read_file(file), '\n')) rows.push_back(split(line, ','));
  const std::size_t axes = rows.at(0).size() - 1;
  rows.erase(rows.begin());

  // Numbers go by their value, and words by their spelling.
  const auto key = [](const std::string& text) { return std::pair(std::atof(text.c_str()), text); };
  std::vector<std::set<std::pair<double, std::string>>> values(axes);
  for (const Strings& row : rows) {
    for (std::size_t axis = 0; axis < axes; ++axis) values[axis].insert(key(row.at(axis)));
  }

  Measured space;
  for (const auto& all : values) space.sizes.push_back(all.size());
  for (const Strings& row : rows) {
    Point point;
    for (std::size_t axis = 0; axis < axes; ++axis)
      point.push_back(std::distance(values[axis].begin(), values[axis].find(key(row[axis]))));
    space.best = std::min(space.best, space.times[point] = std::stod(row.at(axes)));
  }
  return space;
}

Scores score(const Measured& space, std::uint64_t seed) {
  const auto allows = [&](const Point& point) { return space.times.contains(point); };
  Search search({space.sizes, allows}, budgets.back(), seed);
  Scores scores{};
  int tried = 0;
  for (auto points = search.next(); !points.empty(); points = search.next()) {
    for (const Point& point : points) {
      const double time = space.times.at(point);
      search.tell(point, time);
      for (std::size_t i = 0; i < budgets.size(); ++i) {
        if (tried < budgets[i]) scores[i] = std::max(scores[i], space.best / time);
      }
      ++tried;
    }
  }
  return scores;
}

void print_mean(const std::string& name, const std::vector<Scores>& all) {
  fmt::print("{:<32}", name);
  for (std::size_t i = 0; i < budgets.size(); ++i) {
    double sum = 0;
    for (const Scores& scores : all) sum += scores[i];
    fmt::print("  {:.3f} at {}", sum / static_cast<double>(all.size()), budgets[i]);
  }
  fmt::print("\n");
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("give a folder of .csv files\n");
  std::set<os::Path> files;
  for (const auto& entry : std::filesystem::directory_iterator(argv[1])) {
    if (entry.path().extension() == ".csv") files.insert(entry);
  }
  std::vector<Scores> all;
  for (const os::Path& file : files) {
    const Measured space = read_space(file);
    std::vector<Scores> own(seeds);
    os::on_all_cores(seeds, [&](std::size_t seed) { own[seed] = score(space, seed); });
    print_mean(file.stem(), own);
    all.insert(all.end(), own.begin(), own.end());
  }
  print_mean("mean", all);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
