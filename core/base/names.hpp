// The words that stand for enumerators in configs, results and reports.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace culab {

/// An enum takes part by having a function `names_of(Enum)` that lists its words in order.
template <class Enum>
concept Named = requires(Enum value) { names_of(value); };

template <class... Word>
constexpr std::array<std::string_view, sizeof...(Word)> words(Word... word) {
  return {word...};
}

template <Named Enum>
constexpr std::string_view name_of(Enum value) {
  return names_of(value).at(static_cast<std::size_t>(value));
}

template <Named Enum>
constexpr std::optional<Enum> from_name(std::string_view name) {
  const auto names = names_of(Enum{});
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i] == name) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

/// The item that has this `name`, or null.
template <class Items>
auto* find_named(Items& items, std::string_view name) {
  for (auto& item : items) {
    if (item.name == name) return &item;
  }
  return static_cast<decltype(items.data())>(nullptr);
}

}  // namespace culab
