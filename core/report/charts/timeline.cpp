// Draws a program's timeline, with a lane for each thread and stream.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "report/charts/chart.hpp"
#include "report/charts/svg.hpp"

namespace culab {
namespace {

constexpr double lane_height = 26, panel_gap = 52, least_width = 1.5;
constexpr double left = 150, right = Svg::width - Svg::margin - 20;
constexpr double least_zoom = 3;  // For a second panel to be worth its room.

std::string_view colour_of(Use use) {
  constexpr std::array<std::size_t, 7> indices{2, 1, 7, 0, 5, 3, 6};
  return Svg::colour(indices.at(static_cast<std::size_t>(use)));
}

struct Window {
  double start, end;
};

/// From a little before the GPU's first work to a little after its last.
std::optional<Window> find_gpu_work(const Timeline& timeline) {
  std::optional<Window> found;
  for (const TimelineSpan& span : timeline.spans) {
    if (timeline.lanes[span.lane].starts_with("Host")) continue;
    found = Window{std::min(span.start, found ? found->start : span.start),
                   std::max(span.end, found ? found->end : span.end)};
  }
  if (!found) return found;
  const double margin = std::max(20e-6, (found->end - found->start) / 10);
  return Window{std::max(0.0, found->start - margin), found->end + margin};
}

/// Gives its lower edge.
double draw_panel(Svg& svg, const Timeline& timeline, Window window, double top,
                  const std::string& heading) {
  const Scale scale({0, window.end - window.start}, Unit::seconds, Scale::narrow);
  const auto x = [&](double time) {
    return left + scale.place(time - window.start) * (right - left);
  };
  svg.text({Svg::margin, top}, heading, "start", Svg::ink);
  top += 14;
  const double bottom = top + lane_height * static_cast<double>(timeline.lanes.size());
  for (const auto& [value, text] : scale.ticks()) {
    svg.line({x(window.start + value), top}, {x(window.start + value), bottom}, Svg::grid);
    svg.text({x(window.start + value), bottom + 12}, text, "middle");
  }
  const auto middle = [&](std::size_t lane) {
    return top + lane_height * (static_cast<double>(lane) + 0.5);
  };
  for (std::size_t lane = 0; lane < timeline.lanes.size(); ++lane)
    svg.text({left - 8, middle(lane)}, timeline.lanes[lane], "end", Svg::ink, left - 16);

  std::map<std::pair<std::size_t, Use>, double> drawn_until;
  for (const TimelineSpan& span : timeline.spans) {
    const double from = x(span.start), to = std::max(x(span.end), from + least_width);
    double& covered = drawn_until[{span.lane, span.use}];
    if (span.end < window.start || span.start > window.end || to < covered + 1) continue;
    covered = to;
    const double y = middle(span.lane);
    const std::string& name = timeline.names[span.name];
    svg.box({from, y - 10}, {to, y + 10}, colour_of(span.use),
            name + ": " + format_quantity(span.end - span.start, Unit::seconds));
    if (Svg::text_width(name) + 6 < to - from)
      svg.text({(from + to) / 2, y}, name, "middle",
               span.use == Use::launching ? "#ffffff" : "#000000");
  }
  return bottom;
}

void draw_legend(Svg& svg, double y) {
  double x = left;
  for (const auto& [use, name] : {std::pair{Use::start_up, "start-up"},
                                  {Use::launching, "launching"},
                                  {Use::copies, "copies"},
                                  {Use::kernels, "kernels"},
                                  {Use::other_calls, "waits and other calls"}}) {
    svg.box({x, y - 6}, {x + 12, y + 6}, colour_of(use));
    svg.text({x + 17, y}, name, "start", Svg::ink);
    x += Svg::text_width(name) + 36;
  }
}

}  // namespace

std::string draw(const TimelineChart& chart) {
  const Timeline& timeline = chart.timeline;
  const Window whole{0, std::max(chart.shares.total(),
                                 std::ranges::max(timeline.spans, {}, &TimelineSpan::end).end)};
  const auto work = find_gpu_work(timeline);
  const bool zooms = work && least_zoom * (work->end - work->start) < whole.end;
  const double panel = lane_height * static_cast<double>(timeline.lanes.size()) + 14 + panel_gap;

  Svg svg(Svg::top + 22 + (zooms ? 2 : 1) * panel, chart.title,
          "From the traced run. A gap on the host is the program's own code, or its exit.");
  double bottom = draw_panel(svg, timeline, whole, Svg::top + 8,
                             "The whole process, " + format_quantity(whole.end, Unit::seconds));
  if (zooms) {
    bottom = draw_panel(svg, timeline, *work, bottom + panel_gap,
                        fmt::format("Zoomed in, from {}. Kernels run for {} of this.",
                                    format_quantity(work->start, Unit::seconds),
                                    format_quantity(chart.shares.kernels, Unit::seconds)));
  }
  draw_legend(svg, bottom + panel_gap - 8);
  return svg.finish();
}

}  // namespace culab
