// The `charts` key of an experiment.

#include <algorithm>

#include "config/keys.hpp"

namespace culab::config {
namespace {

constexpr std::size_t most_charts = 20;

void read_dimensions(const Section& section, const SubjectInfo& plugin, ChartSpec& chart) {
  Strings dimensions = names_in(plugin.params), used;
  for (const char* name : {label_dimension, variant_dimension, card_dimension}) {
    add_once(dimensions, name);
  }
  const auto read_one = [&](const Node& value, std::string_view key) {
    std::string name = read_choice(value, key, dimensions);
    if (has(used, name)) throw Mistake(value.line, "the chart uses '{}' twice; keep one", name);
    used.push_back(name);
    return name;
  };
  const auto read_several = [&](std::string_view key, Strings& names) {
    section.read(key, [&](const Node& list) {
      for (const Node* item : read_list(list, key)) names.push_back(read_one(*item, key));
    });
  };
  section.read("x", chart.x, read_one);
  if (chart.kind == ChartKind::heatmap) section.read("y", chart.y, read_one);
  read_several("lines", chart.lines);
  read_several("panels", chart.panels);
}

ChartSpec read_chart(const Node& node, const SubjectInfo& plugin, Mistakes& mistakes) {
  const Section section(
      node, "a chart",
      {"kind", "title", "x", "y", "value", "lines", "panels", "x_scale", "y_scale"}, mistakes);
  const std::size_t mistakes_before = mistakes.count();
  ChartSpec chart;
  const bool has_kind = section.read("kind", chart.kind, read_enum<ChartKind>);
  const bool heatmap = chart.kind == ChartKind::heatmap;
  section.read("title", chart.title, read_prose);
  section.read(heatmap ? "value" : "y", chart.metric, read_choice, names_in(all_metrics(plugin)));
  section.read("x_scale", chart.x_scale, read_enum<Scaling>);
  section.read("y_scale", chart.y_scale, read_enum<Scaling>);
  read_dimensions(section, plugin, chart);
  if (mistakes.count() > mistakes_before) return chart;

  const ParamInfo* x = find_named(plugin.params, chart.x);
  const bool numeric = x != nullptr && numeric_value(x->value);
  if (!has_kind && !numeric) chart.kind = ChartKind::bars;
  if (chart.kind == ChartKind::lines && !numeric)
    throw Mistake(node.line, "lines need a parameter that is a number as 'x'; or use 'kind: bars'");
  if (heatmap && (chart.x.empty() || chart.y.empty() || !chart.lines.empty()))
    throw Mistake(node.line, "a heat map needs both 'x' and 'y', and has no 'lines'");
  if (!heatmap && section.find("value") != nullptr)
    throw Mistake(node.line, "'value' is for 'kind: heatmap'; here, give the metric as 'y'");
  return chart;
}

}  // namespace

std::vector<ChartSpec> read_charts(const Node& list, const SubjectInfo& plugin,
                                   Mistakes& mistakes) {
  std::vector<ChartSpec> charts;
  const std::vector<const Node*> items = read_list(list, "charts");
  if (items.size() > most_charts)
    throw Mistake(list.line, "an experiment can have {} charts; remove some", most_charts);
  for (const Node* item : items)
    mistakes.attempt([&] { charts.push_back(read_chart(*item, plugin, mistakes)); });
  return charts;
}

}  // namespace culab::config
