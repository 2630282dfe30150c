#include "model/texts.hpp"

#include <algorithm>
#include <utility>

#include "model/fields.hpp"

namespace culab {
namespace {

constexpr auto kept_fields =
    words("name", "experiment", "variant", "variants", "baseline", "reference", "neighbour",
          "metric", "over", "macros", "id", "card", "gpu", "digest", "source_digest", "commit",
          "version", "started", "config", "output_files");

struct TextChanger {
  const ChangeText& change;

  void always(std::string_view name, auto& value) const {
    if (std::ranges::count(kept_fields, name) == 0) visit(value);
  }
  void maybe(std::string_view name, auto& value) const { always(name, value); }

  template <class T>
  void visit(T& value) const {
    if constexpr (std::same_as<T, std::string>) {
      change(value);
    } else if constexpr (std::same_as<T, Value>) {
      if (auto* text = std::get_if<std::string>(&value)) change(*text);
    } else if constexpr (std::same_as<T, Param>) {
      visit(value.value);
    } else if constexpr (std::same_as<T, decltype(Experiment::files)>) {
      for (const auto& [name, digest] : std::exchange(value, {})) {
        std::string path = name;
        change(path);
        value[path] = digest;
      }
    } else if constexpr (requires { value.has_value(); }) {
      if (value) visit(*value);
    } else if constexpr (requires { value.emplace_back(); }) {
      for (auto& item : value) visit(item);
    } else if constexpr (!std::is_scalar_v<T> && !std::same_as<T, decltype(Result::metrics)>) {
      fields(*this, value);
    }
  }
};

}  // namespace

void change_texts(Run& run, const ChangeText& change) {
  TextChanger{change}.visit(run);
}

void change_texts(Result& result, const ChangeText& change) {
  TextChanger{change}.visit(result);
}

}  // namespace culab
