#include "config/read.hpp"
#include "model/chart_spec.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace culab::config {
namespace {

std::string describe(const Node& node) {
  switch (node.kind) {
    case Node::empty: return "empty";
    case Node::list: return "a list";
    case Node::map: return "a mapping";
    default: return fmt::format("'{}'", node.text.substr(0, 120));
  }
}

}  // namespace

Section::Section(const Node& node, std::string_view what, const Strings& keys, Mistakes& mistakes)
    : node_(node), mistakes_(mistakes) {
  for (const Entry& entry : read_map(node, what)) {
    if (has(keys, entry.name)) continue;
    mistakes.add(
        entry.line,
        fmt::format("'{}' is not a key of {}; {}{}", entry.name, what, suggest(entry.name, keys),
                    has(keys, "params") ? ". A plugin's parameters go under 'params'" : ""));
  }
}

const Node* Section::find(std::string_view key) const {
  const Entry* entry = find_named(node_.entries, key);
  return entry != nullptr ? entry->value.get() : nullptr;
}

bool Section::read(std::string_view key, const std::function<void(const Node&)>& use) const {
  const Node* node = find(key);
  return node != nullptr && mistakes_.attempt([&] { use(*node); });
}

void Section::read_each(std::string_view key, const std::function<void(const Node&)>& use) const {
  read(key, [&](const Node& list) {
    for (const Node* item : read_list(list, key)) mistakes_.attempt([&] { use(*item); });
  });
}

void Section::refuse(const Strings& keys, std::string_view why) const {
  for (const std::string& key : keys) {
    if (const Node* value = find(key))
      mistakes_.add(value->line, fmt::format("'{}' {}; remove it", key, why));
  }
}

/// Nothing for digits that only look like one: 007, or a seed that needs all of 64 bits.
std::optional<Number> as_number(const std::string& text, Unit unit) {
  try {
    const Number number = parse_number(text, unit);
    const bool padded = text.size() > 1 && text[0] == '0';
    if (all_digits(text) && (padded || !number.whole)) return std::nullopt;
    return number;
  } catch (const UsageError&) {
    return std::nullopt;
  }
}

bool quotes_matter(const Node& scalar) {
  if (!scalar.quoted) return false;
  const auto number = as_number(scalar.text, Unit::bytes);
  return number &&
         scalar.text != (number->whole ? plain_value(*number->whole) : plain_value(number->real));
}

const std::vector<Entry>& read_map(const Node& node, std::string_view what) {
  if (node.kind == Node::map || node.kind == Node::empty) return node.entries;
  throw Mistake(node.line,
                "{} must be 'key: value' pairs, with a space after each colon, but is {}", what,
                describe(node));
}

std::vector<const Node*> read_list(const Node& node, std::string_view what) {
  if (node.kind == Node::scalar || node.kind == Node::map) return {&node};
  if (node.items.empty())
    throw Mistake(node.line, "'{}' is empty; give it a value, or remove it", what);
  std::vector<const Node*> items;
  for (const NodePointer& item : node.items) items.push_back(item.get());
  return items;
}

std::string read_text(const Node& node, std::string_view what) {
  if (node.kind == Node::scalar && !node.text.empty()) return node.text;
  throw Mistake(node.line, "'{}' must be one value, but is {}", what, describe(node));
}

std::string read_prose(const Node& node, std::string_view what) {
  if (node.kind == Node::scalar || node.kind == Node::empty) return trimmed(node.text);
  throw Mistake(node.line, "'{}' must be text, but is {}; put it in quotes", what, describe(node));
}

std::string read_choice(const Node& node, std::string_view what, const Strings& choices) {
  std::string text = read_text(node, what);
  if (has(choices, text)) return text;
  throw Mistake(node.line, "{} is not a choice for '{}'; {}", describe(node), what,
                contains(text, ",") ? "a list goes in [ ]" : suggest(text, choices));
}

bool read_flag(const Node& node, std::string_view what) {
  std::string word = read_text(node, what);
  std::ranges::transform(word, word.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  if (has({"true", "yes", "on"}, word)) return true;
  if (has({"false", "no", "off"}, word)) return false;
  throw Mistake(node.line, "'{}' must be true or false, not {}", what, describe(node));
}

Number read_number(const Node& node, std::string_view what, Unit unit) {
  const std::string text = read_text(node, what);
  try {
    return parse_number(text, unit);
  } catch (const UsageError& error) {
    throw Mistake(node.line, "for '{}', {}", what, error.what());
  }
}

double read_positive(const Node& node, std::string_view what, Unit unit) {
  const double value = read_number(node, what, unit).real;
  if (value <= 0) throw Mistake(node.line, "'{}' must be more than 0", what);
  return value;
}

std::int64_t read_whole(const Node& node, std::string_view what, Unit unit) {
  const Number number = read_number(node, what, unit);
  if (node.text.size() <= 7 && node.text.ends_with(".000")) {
    throw Mistake(
        node.line,
        "{} could mean thousands; write them as 1_000, and a whole number without a point",
        describe(node));
  }
  if (number.whole) return *number.whole;
  const bool huge = std::abs(number.real) >= 0x1p63;
  throw Mistake(node.line, "'{}' must be a whole number{}, not {}", what, huge ? " below 2^63" : "",
                describe(node));
}

std::int64_t read_count(const Node& node, std::string_view what, std::int64_t least,
                        std::int64_t most) {
  return std::get<std::int64_t>(
      read_value(node, {.name = std::string(what), .value = least, .min = least, .max = most}));
}

Value read_value(const Node& node, const ParamInfo& param) {
  if (std::holds_alternative<bool>(param.value)) return read_flag(node, param.name);
  if (param.text != TextKind::none) return read_prose(node, param.name);
  if (!param.choices.empty()) return read_choice(node, param.name, param.choices);

  Value value = std::holds_alternative<double>(param.value)
                    ? Value(read_number(node, param.name, param.unit).real)
                    : Value(read_whole(node, param.name, param.unit));
  if (param.multiple_of > 0 && std::get<std::int64_t>(value) % param.multiple_of != 0)
    throw Mistake(node.line, "'{}' must be a multiple of {}, not {}", param.name,
                  format_whole(param.multiple_of, param.unit), describe(node));
  if (value >= param.min && value <= param.max) return value;
  const bool low = value < param.min;
  throw Mistake(node.line, "'{}' must be at {} {}, not {}", param.name, low ? "least" : "most",
                format_value(low ? param.min : param.max, param.unit), describe(node));
}

const ParamInfo& find_param(const SubjectInfo& plugin, const Entry& entry) {
  if (const ParamInfo* param = find_named(plugin.params, entry.name)) return *param;
  throw Mistake(entry.line, "'{}' is not a parameter of {}; {}", entry.name, plugin.name,
                all_digits(entry.name)      ? "write thousands as 1_000, without a comma"
                : contains(entry.name, ":") ? "put a space after the colon"
                                            : suggest(entry.name, names_in(plugin.params)));
}

Params read_params(const Node& node, std::string_view what, const SubjectInfo& plugin,
                   Mistakes& mistakes) {
  Params params;
  for (const Entry& entry : read_map(node, what)) {
    mistakes.attempt([&] {
      if (entry.name == label_dimension)
        return params.push_back({entry.name, printable(read_text(*entry.value, entry.name))});
      params.push_back({entry.name, read_value(*entry.value, find_param(plugin, entry))});
    });
  }
  return params;
}

}  // namespace culab::config
