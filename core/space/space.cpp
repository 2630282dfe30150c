#include "space/space.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <set>

#include "space/constraints.hpp"

namespace culab {
namespace {

constexpr std::size_t most_looked_at = 4'000'000;

double combinations_in(const Space& space) {
  double product = 1;
  for (const std::size_t size : space.sizes) product *= static_cast<double>(size);
  return product;
}

/// As an odometer does. False after the last point.
bool advance(Point& point, const Space& space) {
  for (std::size_t axis = point.size(); axis-- > 0;) {
    if (++point[axis] < space.sizes[axis]) return true;
    point[axis] = 0;
  }
  return false;
}

// The standard's distributions differ between libraries, and a seed must not.

Sample walk(const Space& space, std::size_t most, std::mt19937_64& random) {
  Sample found;
  Point point(space.sizes.size());
  for (bool more = true; more; more = advance(point, space)) {
    if (!space.allows(point)) continue;
    if (++found.count <= most) {
      found.points.push_back(point);
    } else if (const std::size_t place = random() % found.count; place < most) {
      found.points[place] = point;
    }
  }
  return found;
}

Sample probe(const Space& space, std::size_t most, std::mt19937_64& random) {
  Sample found;
  std::set<Point> seen;
  Point point(space.sizes.size());
  for (std::size_t draws = 0; draws < most_looked_at && seen.size() < most; ++draws) {
    for (std::size_t axis = 0; axis < point.size(); ++axis)
      point[axis] = random() % space.sizes[axis];
    if (space.allows(point) && seen.insert(point).second) found.points.push_back(point);
  }
  return found;
}

}  // namespace

Space space_of(const Step& step, const Params& params) {
  const auto constraints = std::make_shared<Constraints>(
      step.experiment.tune.value_or(Tune{}).where, step.experiment.subject);
  for (std::size_t i = 0; i < params.size(); ++i) constraints->set(i, params[i].value);

  Space space;
  std::vector<std::size_t> places;
  for (const auto& [name, values] : step.tuned) {
    space.sizes.push_back(values.size());
    places.push_back(find_named(params, name) - params.data());
  }
  space.allows = [&step, constraints, places](const Point& point) {
    for (std::size_t axis = 0; axis < point.size(); ++axis)
      constraints->set(places[axis], step.tuned[axis].values[point[axis]]);
    return constraints->hold();
  };
  return space;
}

Params values_at(const std::vector<TunedParam>& tuned, const Point& point) {
  Params values;
  for (std::size_t axis = 0; axis < tuned.size(); ++axis)
    values.push_back({tuned[axis].name, tuned[axis].values[point[axis]]});
  return values;
}

std::optional<Point> point_of(const std::vector<TunedParam>& tuned, const Params& values) {
  Point point;
  for (const auto& [name, all] : tuned) {
    const Param* param = find_named(values, name);
    const auto found = param != nullptr ? std::ranges::find(all, param->value) : all.end();
    if (found == all.end()) return std::nullopt;
    point.push_back(found - all.begin());
  }
  return point;
}

Sample sample(const Space& space, std::size_t most, std::mt19937_64& random) {
  return combinations_in(space) <= most_looked_at ? walk(space, most, random)
                                                  : probe(space, most, random);
}

std::string why_unsearchable(const Space& space, const Tune& tune) {
  const auto number = [](auto count) {
    return format_quantity(static_cast<double>(count), Unit::none);
  };
  const double all = combinations_in(space);
  const std::size_t needed = std::min(tune.tries, Tune{}.tries);
  std::mt19937_64 random(tune.seed);
  const auto [points, count] = sample(space, needed, random);
  if (all <= most_looked_at && count == 0)
    return fmt::format("'where' leaves none of the {} of 'over'; loosen it, or add values",
                       count_of(static_cast<std::size_t>(all), "combination"));
  if (all > most_looked_at && points.size() < needed)
    return fmt::format(
        "'where' passes {} of {} combinations drawn from the {} of 'over', which is too few to "
        "search; list fewer values there, such as only powers of two",
        points.size(), number(most_looked_at), number(all));
  const bool wants_all = tune.tries == most_tries && tune.seconds == 0;
  if (wants_all && (count == 0 || count > most_tries))
    return fmt::format(
        "the budget is for all candidates, and there may be more than {}; give a smaller one",
        number(most_tries));
  return "";
}

}  // namespace culab
