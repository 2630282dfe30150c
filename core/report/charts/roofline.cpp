// Arithmetic against the operations that each byte of memory traffic serves.

#include <algorithm>
#include <cmath>
#include <set>

#include "analyse/peaks.hpp"
#include "report/sections/sections.hpp"

namespace culab {
namespace {

constexpr std::size_t most_spots = 11;  // As many as the legend has room for.

struct Spot {
  std::string name;
  double operations = 0, bytes = 0, seconds = 0;
  Arithmetic arithmetic = Arithmetic::fp32;
};

/// A plugin states its operations. Those of a program's kernels are counted, but not on tensor
/// cores.
std::vector<Spot> spots_of(const View& view, const Result& result) {
  std::vector<Spot> spots;
  if (result.seconds && result.work.flops > 0) {
    Spot& spot = spots.emplace_back(Spot{result.variant, result.work.flops, 0,
                                         result.seconds->estimate, result.work.arithmetic});
    for (const auto& [kernel, place, counters, lines, stall, mix] : result.profiles)
      spot.bytes +=
          counters.memory_bytes * std::max(1.0, std::round(kernel.seconds / counters.seconds));
  } else if (result.program) {
    for (const auto& [kernel, place, counters, lines, stall, mix] : result.profiles) {
      if (counters.tensor > 0.01) continue;
      const bool is_plain = view.experiment.variants.size() > 1 && result.profiles.size() == 1;
      const std::string owner = view.experiment.variants.size() > 1 ? result.variant + ": " : "";
      spots.push_back({is_plain ? result.variant : owner + kernel.name,
                       counters.fp32_operations + counters.fp64_operations, counters.memory_bytes,
                       counters.seconds,
                       counters.fp64_operations > counters.fp32_operations ? Arithmetic::fp64
                                                                           : Arithmetic::fp32});
    }
  }
  std::erase_if(spots, [](const Spot& spot) {
    return !(drawable(spot.operations / spot.bytes) && spot.operations > 0 && spot.seconds > 0);
  });
  return spots;
}

void draw_case(Document& document, const View& view, const Result& first, const Card& card,
               const std::vector<Spot>& spots, const Strings& variants) {
  const std::string label = case_label(view, first);
  LineChart chart{"Roofline" + (label.empty() ? "" : ", " + label),
                  view.experiment.name + " · " + card.name + " · grey lines are the peaks",
                  "arithmetic intensity (FLOP per DRAM byte)",
                  "throughput",
                  Unit::none,
                  Unit::flops};
  chart.x_scale = chart.y_scale = Scaling::log;
  double least = 0.1, most = 1000;
  std::set<Arithmetic> kinds{Arithmetic::fp32};
  for (const Spot& spot : spots) {
    const double intensity = spot.operations / spot.bytes;
    least = std::min(least, intensity / 2);
    most = std::max(most, intensity * 2);
    kinds.insert(spot.arithmetic);
    // A variant has the colour that it has in other charts.
    const std::size_t colour = has(variants, spot.name)
                                   ? std::ranges::find(variants, spot.name) - variants.begin()
                                   : chart.lines.size();
    if (chart.lines.size() < most_spots)
      chart.lines.push_back({spot.name, {{intensity, spot.operations / spot.seconds}}, colour});
  }
  for (const Arithmetic kind : kinds) {
    const auto peak = peak_of(card, kind);
    if (!peak) continue;
    chart.roofs.push_back({std::string(label_of(kind)) + ": " + format_quantity(*peak, Unit::flops),
                           {{least, least * card.peak_bandwidth},
                            {*peak / card.peak_bandwidth, *peak},
                            {most, *peak}}});
  }
  if (!chart.roofs.empty()) document.add_chart(chart);
}

}  // namespace

/// Of the last case that has anything to show.
void add_roofline(Document& document, const Run& run, const View& view) {
  std::vector<Rows> cases = cases_of(view.rows);
  std::ranges::reverse(cases);
  for (const Rows rows : cases) {
    std::vector<Spot> spots;
    for (const Result& result : rows)
      std::ranges::copy(spots_of(view, result), std::back_inserter(spots));
    const Card* card = card_of(run, rows.front());
    if (spots.empty() || card == nullptr || card->peak_bandwidth <= 0) continue;
    return draw_case(document, view, rows.front(), *card, spots, variants_by_colour(run, view));
  }
}

}  // namespace culab
