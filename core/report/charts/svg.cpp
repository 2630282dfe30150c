#include "report/charts/svg.hpp"

#include <fmt/format.h>

#include "base/names.hpp"
#include "report/markdown.hpp"

namespace culab {
namespace {

// Okabe and Ito's palette, with grey in place of its yellow, which is too pale on white.
constexpr auto colours =
    words("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#333333", "#999999");
constexpr auto shapes =
    words("m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0", "m-3.6-3.6h7.2v7.2h-7.2", "m0-5 4.8 8.4h-9.6",
          "m0-5 5 5-5 5-5-5", "m0 5 4.8-8.4h-9.6", "m5 0-8.4 4.8v-9.6", "m-5 0 8.4 4.8v-9.6",
          "m-1.6-5h3.2v3.4h3.4v3.2h-3.4v3.4h-3.2v-3.4h-3.4v-3.2h3.4");

std::string escaped(std::string_view raw, double room) {
  std::string text = printable(raw.substr(0, 1000));
  if (Svg::text_width(text) > room) {
    // No character may be left cut in two.
    while (!text.empty() && (Svg::text_width(text + "…") > room || text != printable(text)))
      text.pop_back();
    text += "…";
  }
  std::string xml;
  for (const char letter : text)
    xml += letter == '&'   ? "&amp;"
           : letter == '<' ? "&lt;"
           : letter == '>' ? "&gt;"
                           : std::string(1, letter);
  return xml;
}

std::string end_of(std::string_view element, std::string_view tip) {
  return tip.empty()
             ? "/>"
             : fmt::format("><title>{}</title></{}>", escaped(tip, 2 * Svg::width), element);
}

}  // namespace

Svg::Svg(double height, std::string_view title, std::string_view subtitle) {
  body_ = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1:.0f}" viewBox="0 0 {0} {1:.0f}" font-family="Helvetica, Arial, sans-serif" font-size="13">
<title>{2}</title>
<rect x="0.5" y="0.5" width="{3}" height="{4:.0f}" rx="6" fill="#ffffff" stroke="#d1d9e0"/>
<text x="{5}" y="32" font-size="17" font-weight="bold" fill="{6}">{2}</text>
)",
      width, height, escaped(title, 0.75 * width), width - 1, height - 1, margin, ink);
  text({margin, 48}, subtitle, "start", faint_ink, width - margin);
}

void Svg::text(Point at, std::string_view content, std::string_view anchor, std::string_view colour,
               double room) {
  if (content.empty()) return;
  body_ += fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\" fill=\"{}\">{}</text>\n",
                       at.x, at.y + 4.5, anchor, colour, escaped(content, room));
}

void Svg::line(Point from, Point to, std::string_view colour, std::string_view attributes) {
  body_ += fmt::format("<path d=\"M{:.1f} {:.1f}L{:.1f} {:.1f}\" stroke=\"{}\" {}/>\n", from.x,
                       from.y, to.x, to.y, colour, attributes);
}

void Svg::box(Point from, Point to, std::string_view colour, std::string_view tip) {
  body_ += fmt::format(
      "<rect x=\"{:.1f}\" y=\"{:.1f}\" width=\"{:.1f}\" height=\"{:.1f}\" rx=\"2\" fill=\"{}\"{}\n",
      from.x, from.y, to.x - from.x, to.y - from.y, colour, end_of("rect", tip));
}

void Svg::curve(const std::string& points, std::string_view colour) {
  body_ += fmt::format(
      "<polyline points=\"{}\" fill=\"none\" stroke=\"{}\" stroke-width=\"2\" "
      "stroke-linejoin=\"round\"/>\n",
      points, colour);
}

void Svg::marker(Point at, std::size_t index, std::string_view tip) {
  body_ += fmt::format(
      "<path d=\"M{:.1f} {:.1f}{}z\" fill=\"{}\" stroke=\"#ffffff\" stroke-width=\"0.7\"{}\n", at.x,
      at.y, shapes[(index + index / shapes.size()) % shapes.size()], colour(index),
      end_of("path", tip));
}

std::string_view Svg::colour(std::size_t index) {
  return colours[index % colours.size()];
}

double Svg::text_width(std::string_view content) {
  return 7.0 * static_cast<double>(markdown::display_width(content));
}

}  // namespace culab
