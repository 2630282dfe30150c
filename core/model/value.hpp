// The values of parameters.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/units.hpp"

namespace culab {

using Value = std::variant<bool, std::int64_t, double, std::string>;

struct Param {
  std::string name;
  Value value;

  bool operator==(const Param&) const = default;
};

/// In the order in which the plugin declares them.
using Params = std::vector<Param>;

/// For people: "100,000", "64 MiB".
std::string format_value(const Value& value, Unit unit = Unit::none);

/// For programs: "100000", "67108864".
std::string plain_value(const Value& value);

std::optional<double> numeric_value(const Value& value);

/// `params`, with these values in place of its own.
Params with_values(Params params, const Params& values);

/// Whether `params` has every value of `wanted`.
bool includes(const Params& params, const Params& wanted);

}  // namespace culab
