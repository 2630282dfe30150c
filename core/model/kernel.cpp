#include "model/kernel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/core/demangle.hpp>

#include "base/text.hpp"
#include "base/units.hpp"

namespace culab {

namespace {

/// The place of the bracket that closes the one at `open`, or else the end of the text.
std::size_t closing_bracket(const std::string& text, std::size_t open) {
  int depth = 0;
  for (std::size_t at = open; at < text.size(); ++at) {
    if (text[at] == '(') ++depth;
    if (text[at] == ')' && --depth == 0) return at;
  }
  return text.size();
}

/// "add<3, 4>", from "float add<3, 4>".
std::string without_return_type(const std::string& function) {
  std::size_t start = 0;
  int angles = 0;
  for (std::size_t at = 0; at < function.size(); ++at) {
    if (function[at] == '<') ++angles;
    if (function[at] == '>') --angles;
    if (function[at] == ' ' && angles == 0) start = at + 1;
  }
  return function.substr(start);
}

}  // namespace

std::string kernel_name(std::string signature) {
  for (const std::string_view noise : {"(anonymous namespace)::", "<unnamed>::"}) {
    for (std::size_t at = 0; (at = signature.find(noise)) != std::string::npos;)
      signature.erase(at, noise.size());
  }
  if (signature.starts_with("void ")) signature.erase(0, signature.find(' ') + 1);

  // Brackets hold the parameters. Among template arguments they hold a cast or, after an &, the
  // whole signature of a function.
  std::string name;
  int angles = 0;
  for (std::size_t at = 0; at < signature.size(); ++at) {
    const char letter = signature[at];
    if (letter == '<') ++angles;
    if (letter == '>') --angles;
    if (letter != '(') {
      name += letter;
      continue;
    }
    if (angles == 0) break;
    const std::size_t close = closing_bracket(signature, at);
    if (name.ends_with('&'))
      name += without_return_type(kernel_name(signature.substr(at + 1, close - at - 1)));
    at = close;
  }
  return trimmed(name);
}

std::string unqualified_name(const std::string& name) {
  const std::string plain = name.substr(0, name.find('<'));
  return contains(plain, "::") ? plain.substr(plain.rfind("::") + 2) : plain;
}

std::string shorten_kernel_name(std::string name) {
  // All of CUTLASS's kernels, and so many of cuBLAS's, are instances of these.
  for (const std::string_view wrapper :
       {"cutlass::Kernel<", "cutlass::Kernel2<", "cutlass::device_kernel<"}) {
    if (name.starts_with(wrapper) && name.ends_with('>'))
      name = trimmed(name.substr(wrapper.size(), name.size() - wrapper.size() - 1));
  }
  if (name.size() <= 40) return name;
  return unqualified_name(name);
}

std::string short_kernel_name(const char* mangled) {
  return shorten_kernel_name(kernel_name(boost::core::demangle(mangled)));
}

bool goes_by(const std::string& name, const std::string& typed) {
  const std::string plain = name.substr(0, name.find('<'));
  return name == typed || plain == typed || plain.ends_with("::" + typed);
}

std::string format_shape(std::int64_t x, std::int64_t y, std::int64_t z) {
  Strings parts{format_whole(x), format_whole(y), format_whole(z)};
  while (parts.size() > 1 && parts.back() == "1") parts.pop_back();
  return join(parts, " × ");
}

std::string find_bad_shape(const Extents& grid, const Extents& block) {
  const std::int64_t threads = std::int64_t{1} * block[0] * block[1] * block[2];
  const bool has_shape = std::ranges::count(grid, 0U) + std::ranges::count(block, 0U) < 6;
  if (!has_shape) return "";
  if (std::ranges::count(grid, 0U) > 0) return "its grid has no blocks";
  if (threads == 0) return "its blocks have no threads";
  if (threads > 1024)
    return fmt::format("it asks for {} threads in a block, and the limit is 1,024",
                       format_whole(threads));
  if (block[2] > 64) return fmt::format("its blocks are {} deep, and the limit is 64", block[2]);
  if (std::max(grid[1], grid[2]) > 65'535)
    return fmt::format("its grid is {}, and the limit in y and z is 65,535",
                       format_shape(grid[0], grid[1], grid[2]));
  return "";
}

}  // namespace culab
