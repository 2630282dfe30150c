#include "model/kernel.hpp"

#include <boost/core/demangle.hpp>

#include "base/text.hpp"
#include "base/units.hpp"

namespace culab {

std::string kernel_name(std::string signature) {
  for (const std::string_view noise : {"(anonymous namespace)::", "<unnamed>::"}) {
    for (std::size_t at = 0; (at = signature.find(noise)) != std::string::npos;)
      signature.erase(at, noise.size());
  }
  if (signature.starts_with("void ")) signature.erase(0, signature.find(' ') + 1);

  // Brackets hold the parameters or, among template arguments, a cast.
  std::string name;
  int angles = 0, brackets = 0;
  for (const char letter : signature) {
    if (letter == '(' && angles == 0) break;
    if (letter == '<') ++angles;
    if (letter == '>') --angles;
    if (letter == '(') ++brackets;
    if (brackets == 0) name += letter;
    if (letter == ')') --brackets;
  }
  return trimmed(name);
}

std::string shorten_kernel_name(std::string name) {
  if (name.size() <= 40) return name;
  name = name.substr(0, name.find('<'));
  return contains(name, "::") ? name.substr(name.rfind("::") + 2) : name;
}

std::string short_kernel_name(const char* mangled) {
  return shorten_kernel_name(kernel_name(boost::core::demangle(mangled)));
}

std::string format_shape(std::int64_t x, std::int64_t y, std::int64_t z) {
  Strings parts{format_whole(x), format_whole(y), format_whole(z)};
  while (parts.size() > 1 && parts.back() == "1") parts.pop_back();
  return join(parts, " × ");
}

}  // namespace culab
