// The words that stand for enumerators in configs, results and reports.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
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

/// The words of a list such as "ok, wrong".
template <std::size_t count>
constexpr std::array<std::string_view, count> split_words(std::string_view list) {
  std::array<std::string_view, count> all;
  for (std::string_view& word : all) {
    list.remove_prefix(list.find_first_not_of(", "));
    word = list.substr(0, list.find_first_of(", "));
    list.remove_prefix(word.size());
  }
  return all;
}

/// Defines an enum whose words are the names of its enumerators.
#define CULAB_NAMED_ENUM(Enum, ...)                                                          \
  enum class Enum : std::uint8_t;                                                            \
  constexpr auto names_of(Enum) {                                                            \
    constexpr std::string_view list = #__VA_ARGS__;                                          \
    constexpr auto names = split_words<std::count(list.begin(), list.end(), ',') + 1>(list); \
    return names;                                                                            \
  }                                                                                          \
  enum class Enum : std::uint8_t { __VA_ARGS__ }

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
