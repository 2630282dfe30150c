// From `params`, `cases` and --set to the cases of an experiment.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "config/keys.hpp"

namespace culab::config {
namespace {

Axis listed_axis(const std::string& name, const std::vector<Value>& values) {
  return {name, static_cast<double>(values.size()), [values](std::size_t i) { return values[i]; }};
}

Mistake endless(const Node& range, const ParamInfo& param) {
  return {range.line,
          fmt::format("the range of '{}' never gets from 'from' to 'to'; check the direction of "
                      "its 'step' or 'times', and that 'times' does not start from 0",
                      param.name)};
}

void require_multiple(const Node& node, const ParamInfo& param, std::int64_t value) {
  if (param.multiple_of > 0 && value % param.multiple_of != 0)
    throw Mistake(node.line, "'{}' must be a multiple of {}, and this range has other values",
                  param.name, format_whole(param.multiple_of, param.unit));
}

Axis whole_steps(const Node& range, const ParamInfo& param, std::int64_t from, std::int64_t to,
                 std::int64_t step) {
  if (step == 0 || (from != to && (from < to) != (step > 0))) throw endless(range, param);
  // Unsigned, since the distance between two 64-bit numbers can need all 64 bits.
  const auto start = static_cast<std::uint64_t>(from), stride = static_cast<std::uint64_t>(step);
  const std::uint64_t distance = static_cast<std::uint64_t>(to) - start;
  const std::uint64_t steps = step > 0 ? distance / stride : (0 - distance) / (0 - stride);
  return {param.name, static_cast<double>(steps) + 1,
          [=](std::size_t i) { return Value(static_cast<std::int64_t>(start + i * stride)); }};
}

Axis whole_multiples(const Node& range, const ParamInfo& param, std::int64_t from, std::int64_t to,
                     std::int64_t times) {
  if (times < 2 || from <= 0 || from > to) throw endless(range, param);
  std::vector<Value> values{from};
  while (from <= to / times) values.emplace_back(from *= times);
  return listed_axis(param.name, values);
}

/// Going down. A value that the divisor does not go into is rounded down.
Axis whole_quotients(const Node& range, const ParamInfo& param, std::int64_t from, std::int64_t to,
                     double times) {
  const double divisor = std::round(1 / times);
  if (std::abs(divisor * times - 1) > 1e-9 || divisor > 0x1p62) {
    throw Mistake(range.line,
                  "'{}' takes whole numbers, so 'times' must be a whole number, or the reciprocal "
                  "of one, such as 0.5; or give a list",
                  param.name);
  }
  if (to <= 0 || from < to) throw endless(range, param);
  std::vector<Value> values;
  for (; from >= to; from /= static_cast<std::int64_t>(divisor)) {
    require_multiple(range, param, from);
    values.emplace_back(from);
  }
  return listed_axis(param.name, values);
}

Axis real_range(const Node& range, const ParamInfo& param, double from, double to, double change,
                bool multiply) {
  const double steps = multiply ? std::log(to / from) / std::log(change) : (to - from) / change;
  if (!std::isfinite(steps) || steps < 0 || change == 0) throw endless(range, param);
  const auto at = [=](std::size_t index) {
    const auto i = static_cast<double>(index);
    // Rounded, so that 0.1 + 2 × 0.1 is the 0.3 that an expectation names.
    const double offset = i * change, scale = std::max(std::abs(from), std::abs(offset));
    const int decimals =
        scale > 0 ? std::clamp(13 - static_cast<int>(std::log10(scale)), 0, 300) : 0;
    const std::string text = multiply ? fmt::format("{:.13e}", from * std::pow(change, i))
                                      : fmt::format("{:.{}f}", from + offset, decimals);
    return Value(std::clamp(std::strtod(text.c_str(), nullptr) + 0.0, std::min(from, to),
                            std::max(from, to)));
  };
  return {param.name, std::floor(steps + 1e-9) + 1, at};
}

Axis read_range(const Node& range, const ParamInfo& param, Mistakes& mistakes) {
  const Section section(range, "a range", {"from", "to", "step", "times"}, mistakes);
  const Node *from = section.find("from"), *to = section.find("to");
  const Node *step = section.find("step"), *times = section.find("times");
  if (!numeric_value(param.value))
    throw Mistake(range.line, "'{}' is not a number, so it takes a list, not a range", param.name);
  if (from == nullptr || to == nullptr || (step == nullptr) == (times == nullptr)) {
    throw Mistake(range.line, "a range needs 'from', 'to', and either 'step' or 'times'");
  }
  const Value first = read_value(*from, param), last = read_value(*to, param);
  if (std::holds_alternative<double>(first)) {
    const double change = step != nullptr ? read_number(*step, "step", param.unit).real
                                          : read_positive(*times, "times", Unit::times);
    return real_range(range, param, std::get<double>(first), std::get<double>(last), change,
                      step == nullptr);
  }
  const auto start = std::get<std::int64_t>(first), end = std::get<std::int64_t>(last);
  if (step != nullptr) {
    const std::int64_t stride = read_whole(*step, "step", param.unit);
    require_multiple(*step, param, stride);
    return whole_steps(range, param, start, end, stride);
  }
  const double factor = read_number(*times, "times", Unit::times).real;
  if (factor > 0 && factor < 0.999) return whole_quotients(range, param, start, end, factor);
  return whole_multiples(range, param, start, end, read_whole(*times, "times", Unit::times));
}

std::vector<Params> read_rows(const Node& node, const std::vector<Axis>& axes,
                              const SubjectInfo& plugin, Mistakes& mistakes) {
  std::vector<Params> rows;
  for (const Node* item : read_list(node, "cases")) {
    mistakes.attempt([&] { rows.push_back(read_params(*item, "a case", plugin, mistakes)); });
    for (const Entry& entry : item->entries) {
      const Axis* axis = find_named(axes, entry.name);
      if (axis == nullptr || axis->count <= 1) continue;
      mistakes.add(
          entry.line,
          fmt::format("'{}' is swept in 'params' and also set in a case; keep one", entry.name));
    }
  }
  return rows;
}

void apply(Sweep& sweep, const Axis& axis) {
  std::erase_if(sweep.axes, [&](const Axis& old) { return old.name == axis.name; });
  sweep.axes.push_back(axis);

  // Rows that differed only in this parameter are now one case.
  std::set<std::vector<std::pair<std::string, Value>>> seen;
  for (Params row : std::exchange(sweep.rows, {})) {
    std::erase_if(row, [&](const Param& param) { return param.name == axis.name; });
    std::vector<std::pair<std::string, Value>> key;
    for (const Param& param : row) key.emplace_back(param.name, param.value);
    if (seen.insert(key).second) sweep.rows.push_back(row);
  }
}

}  // namespace

Axis read_axis(const Node& node, const ParamInfo& param, Mistakes& mistakes) {
  if (node.kind == Node::map) return read_range(node, param, mistakes);
  if (param.text == TextKind::none)
    refuse_commas_in_numbers(node, std::holds_alternative<double>(param.value));
  std::vector<Value> values;
  for (const Node* item : read_list(node, param.name)) {
    mistakes.attempt([&] { values.push_back(read_value(*item, param)); });
  }
  return listed_axis(param.name, values);
}

Sweep read_sweep(const Section& experiment, const SubjectInfo& plugin,
                 const std::vector<Entry>& overrides, Mistakes& mistakes) {
  Sweep sweep;
  for (const ParamInfo& param : plugin.params) sweep.defaults.push_back({param.name, param.value});

  experiment.read("params", [&](const Node& params) {
    for (const Entry& entry : read_map(params, "'params'")) {
      mistakes.attempt([&] {
        sweep.axes.push_back(read_axis(*entry.value, find_param(plugin, entry), mistakes));
      });
    }
  });
  experiment.read("cases", [&](const Node& cases) {
    sweep.rows = read_rows(cases, sweep.axes, plugin, mistakes);
  });

  for (const ParamInfo& param : plugin.params) {
    const auto sets_it = [&](const Params& row) { return find_named(row, param.name) != nullptr; };
    if (!param.sweep.empty() && find_named(sweep.axes, param.name) == nullptr &&
        std::ranges::none_of(sweep.rows, sets_it))
      sweep.axes.push_back(listed_axis(param.name, param.sweep));
  }

  for (const Entry& entry : overrides) {
    const ParamInfo* param = find_named(plugin.params, entry.name);
    if (param != nullptr)
      mistakes.attempt([&] { apply(sweep, read_axis(*entry.value, *param, mistakes)); });
  }
  return sweep;
}

}  // namespace culab::config
