// The few shapes that charts are made of.
#pragma once

#include <string>
#include <string_view>

namespace culab {

struct Point {
  double x, y;
};

class Svg {
 public:
  static constexpr double width = 800, margin = 24;
  static constexpr double top = 72;  // Below the titles.
  static constexpr std::string_view ink = "#1f2328", faint_ink = "#59636e", grid = "#e4e7eb";

  Svg(double height, std::string_view title, std::string_view subtitle);

  /// `anchor` is start, middle or end. Text that is wider than `room` is cut short.
  void text(Point at, std::string_view content, std::string_view anchor,
            std::string_view colour = faint_ink, double room = width);
  void line(Point from, Point to, std::string_view colour, std::string_view attributes = "");

  /// A `tip` shows while the pointer rests on the shape.
  void box(Point from, Point to, std::string_view colour, std::string_view tip = "");

  /// `points` are in SVG's notation.
  void curve(const std::string& points, std::string_view colour);

  /// Each colour has its own shape, so that colour is never the only sign. When the colours start
  /// again, they get other shapes.
  void marker(Point at, std::size_t index, std::string_view tip = "");

  [[nodiscard]] std::string finish() const { return body_ + "</svg>\n"; }

  static std::string_view colour(std::size_t index);

  /// A generous guess, since the font is the reader's.
  static double text_width(std::string_view content);

 private:
  std::string body_;
};

}  // namespace culab
