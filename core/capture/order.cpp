#include "capture/order.hpp"

#include <culab/abi.h>

#include <iomanip>
#include <sstream>

namespace culab::capture {

std::string format_order(const ReplayOrder& order) {
  std::ostringstream text;
  text << std::quoted(order.folder) << ' ' << order.proves << ' '
       << std::quoted(order.captured_code) << ' ' << std::quoted(order.edited_code) << ' '
       << order.relative << ' ' << order.absolute << ' ' << order.edited_shape.shared_bytes;
  for (const unsigned extent : order.edited_shape.grid) text << ' ' << extent;
  for (const unsigned extent : order.edited_shape.block) text << ' ' << extent;
  for (const std::string& type : order.types) text << ' ' << type;
  return text.str();
}

ReplayOrder parse_order(const std::string& text) {
  std::istringstream words(text);
  ReplayOrder order;
  words >> std::quoted(order.folder) >> order.proves >> std::quoted(order.captured_code) >>
      std::quoted(order.edited_code) >> order.relative >> order.absolute >>
      order.edited_shape.shared_bytes;
  for (unsigned& extent : order.edited_shape.grid) words >> extent;
  for (unsigned& extent : order.edited_shape.block) words >> extent;
  for (std::string type; words >> type;) order.types.push_back(type);
  return order;
}

/// The tolerances are the relative ones of culab::tolerance_for.
const std::vector<ElementType>& element_types() {
  static const std::vector<ElementType> types{{unknown_type, CULAB_OPAQUE, 1},
                                              {"float16", CULAB_FP16, 2, 2e-3},
                                              {"bfloat16", CULAB_BF16, 2, 1.6e-2},
                                              {"float32", CULAB_FLOATING, 4, 1e-4},
                                              {"float64", CULAB_FLOATING, 8, 1e-12},
                                              {"int8", CULAB_SIGNED, 1},
                                              {"int16", CULAB_SIGNED, 2},
                                              {"int32", CULAB_SIGNED, 4},
                                              {"int64", CULAB_SIGNED, 8},
                                              {"uint8", CULAB_UNSIGNED, 1},
                                              {"uint16", CULAB_UNSIGNED, 2},
                                              {"uint32", CULAB_UNSIGNED, 4},
                                              {"uint64", CULAB_UNSIGNED, 8}};
  return types;
}

}  // namespace culab::capture
