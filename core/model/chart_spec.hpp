// What a chart shows, as a config or the default rule asks for it.
#pragma once

#include <cstdint>

#include "base/names.hpp"
#include "base/text.hpp"

namespace culab {

CULAB_NAMED_ENUM(ChartKind, lines, bars, heatmap);
enum class Scaling : std::uint8_t { automatic, linear, log };

constexpr auto names_of(Scaling /*unused*/) {
  return words("auto", "linear", "log");
}

// A dimension is a parameter or, unless a parameter has that name, one of these.
constexpr const char* label_dimension = "label";
constexpr const char* variant_dimension = "variant";
constexpr const char* card_dimension = "gpu";

struct ChartSpec {
  ChartKind kind = ChartKind::lines;
  std::string title;
  std::string x, y;    // Dimensions. Only a heat map has the second, and bars need neither.
  std::string metric;  // Empty for the one that suits the results.
  Strings lines;       // Dimensions that tell lines, or the bars of a group, apart.
  Strings panels;      // Dimensions that get a chart for each value.
  Scaling x_scale = Scaling::automatic, y_scale = Scaling::automatic;
};

}  // namespace culab
