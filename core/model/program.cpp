#include "model/program.hpp"

namespace culab {
namespace {

/// A real number keeps its point, since to a compiler 1 is not 1.0.
std::string argument_of(const Value& value) {
  const std::string text = plain_value(value);
  const bool looks_whole = text.find_first_of(".e") == std::string::npos;
  return std::holds_alternative<double>(value) && looks_whole ? text + ".0" : text;
}

}  // namespace

std::string fill_in(std::string_view text, const Params& params) {
  std::string filled;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t end = text[at] == '{' ? text.find_first_of("{}", at + 1) : text.npos;
    const bool closed = end != text.npos && text[end] == '}';
    if (const Param* param =
            closed ? find_named(params, text.substr(at + 1, end - at - 1)) : nullptr) {
      filled += argument_of(param->value);
      at = end;
    } else {
      filled += text[at];
    }
  }
  return filled;
}

Strings definitions_for(const Program& program, const Params& params) {
  Strings flags;
  for (const std::string& name : program.defines)
    flags.push_back("-D" + name + "=" + argument_of(find_named(params, name)->value));
  return flags;
}

}  // namespace culab
