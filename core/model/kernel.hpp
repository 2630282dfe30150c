// A kernel's launch, and its name and shape as reports show them.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace culab {

/// A kernel as it was launched.
struct Kernel {
  std::string name;
  std::string grid;
  std::string block;
  int registers = 0;
  int shared_bytes = 0;

  // Version 1 did not store these.
  double blocks = 0;
  int threads = 0;      // In a block.
  int local_bytes = 0;  // Of a thread.
  double seconds = 0;   // In a census, of all its launches; in a program's trace, of the longest.

  bool operator==(const Kernel&) const = default;
};

/// "fill<128>", from "void (anonymous namespace)::fill<(int)128>(double*, unsigned long)".
std::string kernel_name(std::string signature);

/// "fill", from "ops::fill<128>".
std::string unqualified_name(const std::string& name);

/// A long name loses its template arguments and namespaces.
std::string shorten_kernel_name(std::string name);

/// Both of those, from its symbol.
std::string short_kernel_name(const char* mangled);

/// Whether a user who typed that means this kernel. Namespaces and template arguments may be left
/// out.
bool goes_by(const std::string& name, const std::string& typed);

/// "16 × 16", from three extents.
std::string format_shape(std::int64_t x, std::int64_t y, std::int64_t z);

using Extents = std::array<std::uint32_t, 3>;

/// What no card allows in a launch, as a clause; or nothing. All zeros stand for an unknown shape.
std::string find_bad_shape(const Extents& grid, const Extents& block);

}  // namespace culab
