#include "subject/program/trace/operators.hpp"

#include <cctype>

namespace culab {
namespace {

constexpr std::string_view operators_prefix = "_ZN2at4_ops";

/// Each is a struct that is named for the operator and its overload: at::_ops::fill__Scalar.
std::string name_operator(const std::string& symbol) {
  char* letters = nullptr;
  const std::size_t length = std::strtoul(symbol.c_str() + operators_prefix.size(), &letters, 10);
  std::string name(std::string_view(letters).substr(0, length));
  for (std::size_t at = 1; at < name.size(); ++at) {
    if (name[at - 1] == '_' && std::isupper(static_cast<unsigned char>(name[at])) != 0)
      name.resize(at - 1);
  }
  for (const std::string_view overload : {"_out", "_layout", "_dtype", "_device", "_dim", "_int"}) {
    if (name.ends_with(overload)) name.resize(name.size() - overload.size());
  }
  return name.empty() ? name : "aten::" + name;
}

}  // namespace

std::string Operators::at(const ReturnAddress& call) {
  if (!call.file.ends_with("/libtorch_cpu.so")) return "";
  const auto [library, is_new] = libraries_.try_emplace(call.file);
  if (is_new) library->second = find_functions(call.file, operators_prefix);
  const auto after = library->second.lower_bound(call.address);
  if (after == library->second.begin() || std::prev(after)->second.end < call.address) return "";
  return name_operator(std::prev(after)->second.name);
}

}  // namespace culab
