#include "model/value.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace culab {

std::string format_value(const Value& value, Unit unit) {
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return format_whole(*whole, unit);
  const auto* real = std::get_if<double>(&value);
  return real != nullptr && unit != Unit::none ? format_quantity(*real, unit) : plain_value(value);
}

std::string plain_value(const Value& value) {
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
}

std::optional<double> numeric_value(const Value& value) {
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return static_cast<double>(*whole);
  if (const auto* real = std::get_if<double>(&value)) return *real;
  return std::nullopt;
}

Params with_values(Params params, const Params& values) {
  for (Param& param : params) {
    if (const Param* other = find_named(values, param.name)) param = *other;
  }
  return params;
}

bool includes(const Params& params, const Params& wanted) {
  return std::ranges::all_of(
      wanted, [&](const Param& param) { return std::ranges::find(params, param) != params.end(); });
}

}  // namespace culab
