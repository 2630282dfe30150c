#include "worker/verify/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "worker/verify/expected.hpp"

namespace culab {
namespace {

constexpr std::size_t most_bytes_shown = 32;

std::string whole(std::uint64_t number) {
  return format_whole(static_cast<std::int64_t>(number));
}

std::size_t scalars_in_element(const Buffer& buffer) {
  return buffer.spec().element_size / scalar_of(buffer.spec()).bytes;
}

std::string format_bytes(const Buffer& buffer, const Scalars& values, std::size_t element) {
  const std::size_t size = buffer.spec().element_size;
  const Scalars bytes{values.data, values.bytes(), {Scalar::opaque, 1}, values.on_device};
  std::string text = "bytes";
  for (std::size_t i = 0; i < std::min(size, most_bytes_shown); ++i)
    text += fmt::format(" {:02x}", bits_at(bytes, element * size + i));
  return text;
}

}  // namespace

std::string name_element(const Buffer& buffer, std::size_t index) {
  const culab_buffer& spec = buffer.spec();
  std::size_t rest = index / scalars_in_element(buffer);
  Strings place;
  for (std::size_t i = CULAB_MOST_DIMENSIONS; i-- > 1;) {
    if (spec.shape[i] == 0) continue;
    place.insert(place.begin(), std::to_string(rest % spec.shape[i]));
    rest /= spec.shape[i];
  }
  place.insert(place.begin(), std::to_string(rest));

  std::string name = fmt::format("{}[{}]", buffer.name(), join(place, ", "));
  if (spec.lanes > 1 && spec.lanes <= 4) name += fmt::format(".{}", "xyzw"[index % spec.lanes]);
  if (place.size() == 2) name += fmt::format(" (row {}, column {})", place[0], place[1]);
  return name;
}

std::string format_element(const Buffer& buffer, const Scalars& values, std::size_t index) {
  const Scalar type = values.type;
  if (type.kind == Scalar::opaque)
    return format_bytes(buffer, values, index / scalars_in_element(buffer));
  const std::uint64_t bits = bits_at(values, index);
  const unsigned spare = 64 - 8 * type.bytes;
  if (type.kind == Scalar::unsigned_integer) return std::to_string(bits);
  if (type.kind == Scalar::signed_integer)
    return std::to_string(static_cast<std::int64_t>(bits << spare) >> spare);
  const double value = to_double(type, bits);
  if (std::isnan(value)) return "NaN";
  // An expected value may be of a wider type, whose further digits would only distract.
  return scalar_of(buffer.spec()).kind == Scalar::f64
             ? fmt::format("{}", value)
             : fmt::format("{}", static_cast<float>(value));
}

std::string count_wrong(const Buffer& buffer, std::size_t wrong) {
  const std::size_t each = scalars_in_element(buffer);
  const std::string_view parts = buffer.spec().lanes > 1 ? "numbers" : "bytes";
  return fmt::format("Wrong {}: {} of {}.", each == 1 ? "elements" : parts, whole(wrong),
                     whole(each * buffer.spec().count));
}

std::string describe_overrun(const Buffer& buffer, const Overrun& overrun) {
  const auto size = static_cast<std::ptrdiff_t>(buffer.spec().element_size);
  const auto element = [&](std::ptrdiff_t byte) {
    return (byte < 0 ? byte - size + 1 : byte) / size;
  };
  const auto first = element(overrun.first), last = element(overrun.last);
  const bool whole_zone =
      std::cmp_greater(overrun.last - overrun.first + 2 * size, Region::guard_bytes);
  return fmt::format(
      "Wrote out of bounds, {}{} {} of '{}', which has {}: {}.", whole_zone ? "at least " : "",
      count_of(last - first + 1, "element"), first < 0 ? "before the start" : "past the end",
      buffer.name(), whole(buffer.spec().count),
      first == last ? "index " + format_whole(first)
                    : fmt::format("indices {} to {}", format_whole(first), format_whole(last)));
}

}  // namespace culab
