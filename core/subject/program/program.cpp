#include "subject/program/program.hpp"

namespace culab {
namespace {

std::string argument_of(const Program& program, const Param& param) {
  const std::string text = plain_value(param.value);
  const auto* real = std::get_if<double>(&param.value);
  if (real == nullptr) return text;
  const Spellings& spellings = program.spellings.at(param.name);
  if (spellings.contains(*real)) return spellings.at(*real);
  // It comes from a range, and keeps its point, since to a compiler 1 is not 1.0.
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

}  // namespace

std::string fill_in(const Program& program, std::string_view text, const Params& params) {
  std::string filled;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t end = text[at] == '{' ? text.find_first_of("{}", at + 1) : text.npos;
    const bool closed = end != text.npos && text[end] == '}';
    if (const Param* param =
            closed ? find_named(params, text.substr(at + 1, end - at - 1)) : nullptr) {
      filled += argument_of(program, *param);
      at = end;
    } else {
      filled += text[at];
    }
  }
  return filled;
}

Strings definitions_for(const Program& program, const Params& params, bool tuned) {
  Strings flags;
  for (const std::string& name : program.defines) {
    if (tuned || !has(program.only_tuned, name))
      flags.push_back("-D" + name + "=" + argument_of(program, *find_named(params, name)));
  }
  return flags;
}

}  // namespace culab
