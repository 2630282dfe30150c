// Which variant wins which cases, since one case cannot speak for a sweep.

#include <fmt/format.h>

#include <algorithm>

#include "analyse/answer_parts.hpp"

namespace culab {
namespace {

constexpr std::size_t most_contests_named = 6;

struct Winner {
  std::string name;
  std::vector<const Result*> rows;
  bool wins_clearly = false;  // In some case.
};

bool has_tie(Rows one_case, const Result& fastest) {
  return std::ranges::any_of(one_case, [&](const Result& other) {
    const auto speedup = speedup_over(&fastest, other);
    return &other != &fastest && speedup && is_level(*speedup);
  });
}

std::string by_label(const View& view, const std::vector<Winner>& winners, const Style& style) {
  Strings parts;
  for (const auto& [name, rows, wins_clearly] : winners) {
    Strings labels;
    for (const Result* row : rows) labels.push_back(style.text(case_label(view, *row)));
    parts.push_back(fmt::format("{}{} for {}", style.name(name), parts.empty() ? " is fastest" : "",
                                listed(labels)));
  }
  return join(parts, "; ");
}

/// Where the lead changes hands once as one number grows. Otherwise nothing.
std::string by_range(const View& view, const std::vector<Winner>& winners, const Style& style) {
  if (view.varying.size() != 1 || view.gpus.size() != 1 || winners.size() != 2) return "";
  if (!std::ranges::all_of(winners, &Winner::wins_clearly)) return "";
  const std::string& name = view.varying[0];
  std::vector<double> values;
  for (const Winner& winner : winners) {
    for (const Result* row : winner.rows) {
      const Param* param = find_named(row->params, name);
      const auto value = param != nullptr ? numeric_value(param->value) : std::nullopt;
      if (!value || (!values.empty() && *value <= values.back())) return "";
      values.push_back(*value);
    }
  }
  const auto label = [&](const Result* row) {
    return style.text(describe_params(view.experiment.subject, row->params, {name}));
  };
  return fmt::format("{} is fastest up to {}, and {} from {}", style.name(winners[0].name),
                     label(winners[0].rows.back()), style.name(winners[1].name),
                     label(winners[1].rows.front()));
}

}  // namespace

std::string describe_overview(const View& view, const std::string& gpu, const Style& style) {
  std::vector<Winner> winners;  // In the sweep's order.
  std::size_t contests = 0, ties = 0;
  std::string_view which;
  bool labelled = view.gpus.size() == 1;
  for (const Rows one_case : cases_of(view.rows)) {
    if (one_case[0].gpu != gpu) continue;
    const Result* fastest = fastest_in(one_case);
    if (fastest == nullptr) {
      which = " that could be compared";
      continue;
    }
    Winner* known = find_named(winners, fastest->variant);
    Winner& winner = known != nullptr ? *known : winners.emplace_back(Winner{fastest->variant});
    winner.rows.push_back(fastest);
    labelled &= !fastest->label.empty();
    ++contests;
    if (has_tie(one_case, *fastest)) {
      ++ties;
    } else {
      winner.wins_clearly = true;
    }
  }
  if (contests < 2) return "";
  const std::string where = view.gpus.size() > 1 ? "On " + style.text(gpu) + ", " : "";
  if (ties == contests)
    return where + (where.empty() ? "No" : "no") + " variant is clearly fastest in any case. ";
  const std::string end = ties == 0 ? ". "
                                    : fmt::format(" ({} of those {} too close to call). ", ties,
                                                  ties == 1 ? "is" : "are");
  if (winners.size() == 1)
    return fmt::format("{}{} {} in every case{}{}", where, style.name(winners[0].name),
                       ties == 0 ? "is fastest" : "has the shortest time", which, end);
  if (labelled && contests <= most_contests_named) return by_label(view, winners, style) + end;
  if (const std::string ranges = by_range(view, winners, style); !ranges.empty() && which.empty())
    return ranges +
           (ties == 0 ? ". " : fmt::format(" ({} too close to call). ", count_of(ties, "case")));

  Strings parts;
  for (const auto& [name, rows, wins_clearly] : winners) {
    parts.push_back(style.name(name) + (parts.empty()
                                            ? fmt::format(" is fastest in {} of {} cases{}",
                                                          rows.size(), contests, which)
                                            : fmt::format(" in {}", rows.size())));
  }
  return where + listed(parts) + end;
}

}  // namespace culab
