// What the runner asks of the library that saves a launch, and of the plugin that replays it.
#pragma once

#include <optional>

#include "capture/launch.hpp"

namespace culab::capture {

/// The folder to save to, and the launch: the kernel's name or symbol, its number from 1, and the
/// blocks that a launch must have to count, or 0.
constexpr const char* folder_variable = "CULAB_CAPTURE";
constexpr const char* kernel_variable = "CULAB_CAPTURE_KERNEL";
constexpr const char* number_variable = "CULAB_CAPTURE_NUMBER";
constexpr const char* blocks_variable = "CULAB_CAPTURE_BLOCKS";

/// The library leaves these there too: the bytes that it is about to write, why it could not go on,
/// and a line for each launch of the kernel and for the first of each other.
constexpr const char* size_file = "size";
constexpr const char* problem_file = "problem";
constexpr const char* seen_file = "seen";
constexpr const char* claim_folder = "taken";  // By the first process that gets to the launch.

constexpr const char* captured_variant = "captured";
constexpr const char* edited_variant = "edited";

/// The replaying plugin's one parameter.
constexpr const char* order_param = "order";

struct ReplayOrder {
  std::string folder;
  bool proves = false;  // What the original left is expected, and not what `captured` leaves.
  std::string captured_code, edited_code;  // Paths of cubins.
  Shape edited_shape;
  std::vector<std::string> types;      // Of each block.
  double relative = -1, absolute = 0;  // Negative for the usual tolerance of each type.
};

std::string format_order(const ReplayOrder& order);
ReplayOrder parse_order(const std::string& text);

struct ElementType {
  std::string name;
  std::uint32_t kind, bytes;  // As in culab/abi.h.
  double tolerance = 0;
};

const std::vector<ElementType>& element_types();

}  // namespace culab::capture
