#include "report/charts/data.hpp"

#include <algorithm>
#include <set>

namespace culab {
namespace {

std::vector<Value> key_of(const Mark& mark, const Strings& dimensions) {
  std::vector<Value> key;
  key.reserve(dimensions.size());
  for (const std::string& dimension : dimensions) key.push_back(mark.at(dimension));
  return key;
}

std::string name_of(const View& view, const Mark& mark, const Strings& dimensions) {
  const SubjectInfo& plugin = view.experiment.subject;
  Strings parts;
  for (const std::string& dimension : dimensions) {
    Value value = mark.at(dimension);
    const bool is_param = find_named(plugin.params, dimension) != nullptr;
    if (!is_param && dimension == label_dimension && mark.row->label.empty()) value = "no label";
    parts.push_back(is_param ? describe_params(plugin, {{dimension, value}}) : plain_value(value));
  }
  std::erase(parts, "");
  return join(parts, ", ");
}

}  // namespace

Value Mark::at(const std::string& dimension) const {
  if (const Param* tuned = trial != nullptr ? find_named(trial->values, dimension) : nullptr)
    return tuned->value;
  if (const Param* param = find_named(row->params, dimension)) return param->value;
  if (dimension == label_dimension) return row->label;
  return dimension == card_dimension ? row->gpu : row->variant;
}

std::optional<double> Mark::metric(const std::string& name) const {
  if (trial == nullptr) return metric_of(*row, name);
  if (name == metric::time) return trial->seconds;
  const bool is_rate =
      name == metric::bandwidth || name == metric::flops || name == metric::speedup;
  const auto winners = metric_of(*row, name);
  if (!is_rate || !winners || !row->seconds || trial->seconds <= 0) return std::nullopt;
  return *winners * row->seconds->estimate / trial->seconds;
}

Marks marks_of(const View& view, const std::string& metric, bool trials) {
  Marks marks;
  for (const Result& row : view.rows) {
    if (!trials) marks.push_back({&row});
    if (!trials || !row.tuning) continue;
    for (const Trial* trial : ranked(row.tuning->trials)) marks.push_back({&row, trial});
  }
  std::erase_if(marks, [&](const Mark& mark) { return !mark.metric(metric); });
  return marks;
}

std::vector<Group> group_by(const View& view, const Marks& marks, const Strings& dimensions) {
  std::vector<Group> groups;
  std::map<std::vector<Value>, std::size_t> places;
  for (const Mark& mark : marks) {
    const auto [place, added] = places.try_emplace(key_of(mark, dimensions), groups.size());
    if (added) groups.push_back({name_of(view, mark, dimensions)});
    groups[place->second].marks.push_back(mark);
  }
  return groups;
}

std::size_t count_groups(const Marks& marks, const Strings& dimensions) {
  std::set<std::size_t> seen;  // Hashes, which take less memory than a large sweep's values.
  for (const Mark& mark : marks) {
    std::size_t hash = 0;
    for (const std::string& dimension : dimensions)
      hash = (hash ^ hash >> 29) * 0x9E3779B97F4A7C15 + std::hash<Value>()(mark.at(dimension));
    seen.insert(hash);
  }
  return seen.size();
}

Strings free_dimensions(const View& view, const Marks& marks, const Strings& fixed) {
  const Strings params = names_in(view.experiment.subject.params);
  Strings free, settled = fixed;
  std::size_t groups = count_groups(marks, fixed);
  const auto consider = [&](const std::string& dimension) {
    const bool varies = count_groups(marks, concat(settled, {dimension})) > groups;
    if (varies) free.push_back(dimension);
    return varies;
  };
  if (!has(params, variant_dimension)) consider(variant_dimension);
  if (!has(params, label_dimension) && consider(label_dimension)) {
    settled.emplace_back(label_dimension);
    groups = count_groups(marks, settled);
  }
  const bool trials = !marks.empty() && marks[0].trial != nullptr;
  for (const std::string& name : trials ? params : view.varying) consider(name);
  if (!has(params, card_dimension) && view.gpus.size() > 1) consider(card_dimension);
  return free;
}

}  // namespace culab
