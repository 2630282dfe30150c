// Reads arrays from NumPy's .npy files and from raw ones.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace culab {

/// The numbers that a plugin wants.
struct NumberType {
  char kind = 'f';        // As in NumPy: f, i or u; or V for what NumPy has no letter for.
  std::size_t bytes = 4;  // Of one number.
  std::size_t lanes = 1;  // Numbers in an element.
  std::string name;       // For messages: "float32".
};

struct ArrayData {
  std::string bytes;  // In this machine's byte order, with the last index changing fastest.
  std::vector<std::uint64_t> shape;
};

/// Of a .npy file. Nothing if it is none. Throws UsageError if it is damaged.
std::optional<NumberType> type_of_npy(std::string_view contents);

/// `name` is the file's. Throws UsageError with the cause and remedy, in a sentence about "it".
ArrayData parse_array(std::string_view name, std::string contents, const NumberType& wanted);

}  // namespace culab
