// The data that a plugin loads from the files that its parameters name.

#include <fmt/format.h>

#include "base/files.hpp"
#include "worker/failure.hpp"
#include "worker/steps.hpp"

namespace culab {
namespace {

NumberType type_of(const culab_array& spec) {
  const std::size_t lanes = std::max<std::uint64_t>(1, spec.lanes);
  const std::size_t bytes = std::max<std::uint64_t>(1, spec.element_size / lanes);
  const auto sized = [&](char kind, const char* name) {
    return NumberType{kind, bytes, lanes, fmt::format("{}{}", name, 8 * bytes)};
  };
  // NumPy writes the types of ml_dtypes as plain bytes of their size.
  switch (spec.element_kind) {
    case CULAB_SIGNED: return sized('i', "int");
    case CULAB_UNSIGNED: return sized('u', "uint");
    case CULAB_FLOATING:
    case CULAB_FP16: return sized('f', "float");
    case CULAB_BF16: return sized('V', "ml_dtypes.bfloat");
    case CULAB_FP8_E4M3: return {'V', bytes, lanes, "ml_dtypes.float8_e4m3fn"};
    case CULAB_FP8_E5M2: return {'f', bytes, lanes, "ml_dtypes.float8_e5m2"};
    default: return {'V', bytes, lanes, fmt::format("raw elements of {} bytes", bytes)};
  }
}

}  // namespace

ArrayData load_array(const Job& job, const Param& param, const culab_array& spec) {
  const std::string name = plain_value(param.value);
  const auto path = job.files.find(name);
  if (path == job.files.end())
    throw Failure(Symptom::gave_up,
                  fmt::format("The plugin needs a file. Give its path as '{}'.", param.name));
  try {
    return parse_array(name, os::read_file(path->second), type_of(spec));
  } catch (const std::runtime_error& error) {
    throw Failure(Symptom::gave_up, fmt::format("{} cannot be used: {}.", name, error.what()));
  }
}

}  // namespace culab
