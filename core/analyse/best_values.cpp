// Which values of a plain sweep are best.

#include <fmt/format.h>

#include <algorithm>

#include "analyse/answer_parts.hpp"

namespace culab {
namespace {

constexpr std::size_t most_params_named = 2;
constexpr double least_difference = 1.05;

struct Spread {
  const Result *best, *worst;
  Strings differing;  // The parameters in which the rows differ.
  double factor = 1;
};

/// Stated work, since a case that does less is faster for no merit of its values.
bool is_same_task(const Work& left, const Work& right) {
  return (left.bytes > 0 || left.flops > 0) && left.bytes == right.bytes &&
         left.flops == right.flops && left.footprint == right.footprint;
}

std::optional<Spread> spread_of(const View& view, const Result& own) {
  Spread spread{&own, &own};
  Interval fastest = own.seconds.value_or(Interval{}), slowest = fastest;
  for (const Result& row : view.rows) {
    if (!row.seconds || row.variant != own.variant || row.gpu != own.gpu ||
        !is_same_task(row.work, own.work))
      continue;
    if (row.seconds->estimate < fastest.estimate)
      std::tie(spread.best, fastest) = std::pair(&row, *row.seconds);
    if (row.seconds->estimate > slowest.estimate)
      std::tie(spread.worst, slowest) = std::pair(&row, *row.seconds);
    for (const Param& param : row.params) {
      if (!includes(own.params, {param}) && !has(spread.differing, param.name))
        spread.differing.push_back(param.name);
    }
  }
  if (fastest.estimate <= 0 || slowest.low <= least_difference * fastest.high) return std::nullopt;
  spread.factor = slowest.estimate / fastest.estimate;
  return spread;
}

}  // namespace

std::string describe_best_values(const View& view, const Result& lead, const Style& style) {
  std::vector<Spread> spreads;
  for (const Result& row : view.rows) {
    if (row.case_index != lead.case_index || row.gpu != lead.gpu || !row.seconds) continue;
    if (auto spread = spread_of(view, row)) spreads.push_back(std::move(*spread));
  }
  std::ranges::stable_sort(spreads, {}, [](const Spread& spread) {
    return spread.best->seconds.value_or(Interval{}).estimate;
  });
  if (spreads.size() > most_params_named)
    spreads.erase(spreads.begin() + most_params_named, spreads.end());

  std::string text;
  for (const Spread& spread : spreads) {
    const auto values = [&](const Result* row) {
      return style.text(describe_params(view.experiment.subject, row->params, spread.differing));
    };
    Strings fixed = view.varying;
    std::erase_if(fixed, [&](const std::string& name) { return has(spread.differing, name); });
    const std::string where = describe_params(view.experiment.subject, spread.best->params, fixed);
    text += fmt::format(
        "{}{} does best with {}, {} faster than with {}{}. ",
        where.empty() ? "" : "Where " + style.text(where) + ", ", style.name(spread.best->variant),
        values(spread.best), format_quantity(spread.factor, Unit::times), values(spread.worst),
        has_finding(*spread.worst, FindingKind::unsteady_time) ? ", whose time is in doubt" : "");
  }
  return text;
}

}  // namespace culab
