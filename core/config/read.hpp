// Reads nodes as the types that settings need. Each function throws a Mistake that names `what`.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "config/node.hpp"
#include "model/subject.hpp"

namespace culab::config {

/// Reads the keys of one mapping, and keeps going after a mistake in any.
class Section {
 public:
  /// Notes a mistake for each key that is not among `keys`.
  Section(const Node& node, std::string_view what, const Strings& keys, Mistakes& mistakes);

  [[nodiscard]] const Node* find(std::string_view key) const;

  /// Calls `use` if the key is there. Tells whether it was, and was right.
  bool read(std::string_view key, const std::function<void(const Node&)>& use) const;

  /// The same, for a key that sets `target` with one of the functions below. `more` are that
  /// function's last arguments: section.read("timeout", timeout, read_positive, Unit::seconds).
  bool read(std::string_view key, auto& target, const auto& reader, const auto&... more) const {
    return read(key, [&](const Node& value) { target = reader(value, key, more...); });
  }

  /// Calls `use` for each item of the key's list, and keeps going after a mistake in any.
  void read_each(std::string_view key, const std::function<void(const Node&)>& use) const;

  /// Notes a mistake for each of these keys that is there. `why` follows its name.
  void refuse(const Strings& keys, std::string_view why) const;

 private:
  const Node& node_;
  Mistakes& mistakes_;
};

const std::vector<Entry>& read_map(const Node& node, std::string_view what);

/// A list that is not empty. Anything else counts as a list of one.
std::vector<const Node*> read_list(const Node& node, std::string_view what);

std::string read_text(const Node& node, std::string_view what);

/// Text that may be left out, and is then empty.
std::string read_prose(const Node& node, std::string_view what);

/// Whether its quotes keep it from being a number that is written otherwise, as in "7B" or "3.10".
bool quotes_matter(const Node& scalar);

std::string read_choice(const Node& node, std::string_view what, const Strings& choices);
bool read_flag(const Node& node, std::string_view what);
std::optional<Number> as_number(const std::string& text, Unit unit);  // Nothing if it is none.
Number read_number(const Node& node, std::string_view what, Unit unit);
double read_positive(const Node& node, std::string_view what, Unit unit);
std::int64_t read_whole(const Node& node, std::string_view what, Unit unit);
std::int64_t read_count(const Node& node, std::string_view what, std::int64_t least,
                        std::int64_t most);

/// A value of the parameter's type, within its range.
Value read_value(const Node& node, const ParamInfo& param);

const ParamInfo& find_param(const SubjectInfo& plugin, const Entry& entry);

/// A mapping of one value for each of some parameters, and perhaps a label.
Params read_params(const Node& node, std::string_view what, const SubjectInfo& plugin,
                   Mistakes& mistakes);

template <Named Enum>
Enum read_enum(const Node& node, std::string_view what) {
  const auto names = names_of(Enum{});
  Strings choices(names.begin(), names.end());
  std::erase(choices, "unknown");  // It stands for what a later release has stored.
  return from_name<Enum>(read_choice(node, what, choices)).value_or(Enum{});
}

}  // namespace culab::config
