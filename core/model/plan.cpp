#include "model/plan.hpp"

#include <algorithm>
#include <cmath>

namespace culab {

double Sweep::count() const {
  auto product = static_cast<double>(rows.size());
  for (const Axis& axis : axes) product *= axis.count;
  return product;
}

Params Sweep::at(std::size_t index) const {
  Params params = defaults;
  for (std::size_t i = axes.size(); i-- > 0;) {
    const auto size = static_cast<std::size_t>(axes[i].count);
    find_named(params, axes[i].name)->value = axes[i].at(index % size);
    index /= size;
  }
  return with_values(std::move(params), rows.at(index));
}

std::string Sweep::label_at(std::size_t index) const {
  for (const Axis& axis : axes) index /= static_cast<std::size_t>(axis.count);
  const Param* label = find_named(rows.at(index), label_dimension);
  return label == nullptr ? "" : plain_value(label->value);
}

double time_limit(const Experiment& experiment) {
  return experiment.timeout > 0 ? experiment.timeout : INFINITY;
}

bool uses_gpu(const Experiment& experiment) {
  return std::ranges::any_of(experiment.variants, [&](const std::string& variant) {
    return on_device(experiment.subject, variant);
  });
}

}  // namespace culab
