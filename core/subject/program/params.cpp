// A program declares no parameters, so their types come from the values that the config gives.
//
//   n: [1e3, 1KiB]      whole numbers, passed as 1000 and 1024
//   rate: [0.10, 1e-3]  numbers, passed as typed
//   model: ["7B", big]  text, passed as typed

#include <algorithm>
#include <limits>
#include <span>

#include "base/error.hpp"
#include "model/chart_spec.hpp"
#include "subject/program/read.hpp"

namespace culab::config {
namespace {

/// A parameter, with all that the config and --set give as its values.
struct Declared {
  std::string name;
  int line = 0;
  Strings texts;
  bool quoted = false;  // Some value is text because of its quotes.
  bool only_tuned = false;
  Strings listed;  // The values that run, but for those of a range.
};

void note_values(const Node& node, Declared& param) {
  if (node.kind == Node::scalar) {
    param.texts.push_back(node.text);
    param.listed.push_back(node.text);
    param.quoted |= quotes_matter(node);
  }
  for (const NodePointer& item : node.items) note_values(*item, param);
  for (const Entry& entry : node.entries) {
    if (entry.name != "times") param.texts.push_back(entry.value->text);
  }
}

std::vector<Declared> find_params(const Section& experiment, const std::vector<Entry>& overrides) {
  std::vector<Declared> all;
  const auto note = [&](const Node& mapping) {
    for (const Entry& entry : mapping.entries) {
      if (entry.name == label_dimension && &mapping == experiment.find("params"))
        throw Mistake(entry.line,
                      "'label' names a case, so it cannot be a parameter; rename this one");
      if (entry.name == label_dimension) continue;
      Declared* known = find_named(all, entry.name);
      if (known == nullptr) known = &all.emplace_back(Declared{entry.name, entry.line});
      note_values(*entry.value, *known);
    }
  };
  if (const Node* params = experiment.find("params")) note(*params);
  if (const Node* cases = experiment.find("cases")) {
    note(*cases);
    for (const NodePointer& item : cases->items) note(*item);
  }
  const Node* tune = experiment.find("tune");
  if (const Entry* over = tune != nullptr ? find_named(tune->entries, "over") : nullptr) {
    const std::size_t swept = all.size();
    note(*over->value);
    for (Declared& param : std::span(all).subspan(swept)) param.only_tuned = !param.texts.empty();
  }
  for (const Entry& entry : overrides) {
    Declared* known = find_named(all, entry.name);
    if (known == nullptr) continue;
    known->listed.clear();
    note_values(*entry.value, *known);
  }
  return all;
}

/// Nothing for 1.0, since to a compiler that is not 1.
std::optional<std::int64_t> as_whole(const std::string& text, Unit unit) {
  const bool has_point = contains(text, ".") && text.find_first_of("eEB") == std::string::npos;
  return has_point ? std::nullopt : as_number(text, unit).value_or(Number{}).whole;
}

/// Nothing if a value is no number, or if two are the same number, as 3.1 and 3.10 are.
std::optional<Spellings> spell_numbers(const Declared& param) {
  const auto is_number = [](const std::string& text) {
    return as_number(text, Unit::none).has_value();
  };
  if (!std::ranges::all_of(param.texts, is_number)) return std::nullopt;
  Spellings spellings;
  for (const std::string& text : param.listed) {
    const auto whole = as_whole(text, Unit::none);
    const std::string spelling = whole ? std::to_string(*whole) : text;
    const auto known = spellings.emplace(parse_number(text, Unit::none).real, spelling).first;
    if (known->second != spelling) return std::nullopt;
  }
  return spellings;
}

/// The default is never used, and is always the same so that `compare` sees no change in it.
ProgramParam choose_type(const Declared& param) {
  using Whole = std::numeric_limits<std::int64_t>;
  using Real = std::numeric_limits<double>;
  const std::string& name = param.name;
  for (const Unit unit : {Unit::none, Unit::bytes}) {
    const auto is_whole = [&](const std::string& text) { return as_whole(text, unit).has_value(); };
    if (!param.quoted && std::ranges::all_of(param.texts, is_whole))
      return {name, param.line, {name, "", std::int64_t{0}, Whole::min(), Whole::max(), {}, unit}};
  }
  if (const auto spellings = spell_numbers(param); spellings && !param.quoted)
    return {name, param.line, {name, "", 0.0, Real::lowest(), Real::max()}, *spellings};

  Strings choices = param.texts;
  std::ranges::sort(choices);
  choices.erase(std::ranges::unique(choices).begin(), choices.end());
  return {name, param.line, {.name = name, .value = std::string(), .choices = choices}};
}

}  // namespace

std::vector<ProgramParam> read_program_params(const Section& experiment,
                                              const std::vector<Entry>& overrides) {
  std::vector<ProgramParam> params;
  for (const Declared& param : find_params(experiment, overrides)) {
    ParamInfo& info = params.emplace_back(choose_type(param)).info;
    info.required = !param.only_tuned;
    if (param.only_tuned)
      info.value = read_value({.kind = Node::scalar,
                               .line = param.line,
                               .quoted = param.quoted,
                               .text = param.texts[0]},
                              info);
  }
  return params;
}

}  // namespace culab::config
