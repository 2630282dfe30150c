#include "passes/probes/command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>

namespace culab {
namespace {

/// --set reads its value as YAML.
std::string as_yaml(const Value& value) {
  std::string text = plain_value(value);
  const bool plain = !text.empty() && !boost::iequals(text, "null") && shell_word(text) == text &&
                     !contains(text, ",") && std::isalpha(static_cast<unsigned char>(text[0])) != 0;
  if (!std::holds_alternative<std::string>(value) || plain) return text;
  return "'" + boost::replace_all_copy(text, "'", "''") + "'";
}

/// A value that the config gives may have come from --set, so it is given again.
bool is_given(const std::string& name, const Experiment& experiment, const Sweep& sweep) {
  return find_named(sweep.axes, name) != nullptr ||
         (experiment.tune && has(experiment.tune->over, name)) ||
         std::ranges::any_of(sweep.rows,
                             [&](const Params& row) { return find_named(row, name) != nullptr; });
}

}  // namespace

std::string command_for(const Trigger& trigger, const Params& measured, const Strings& invocation,
                        const Experiment& experiment, const Sweep& sweep) {
  Strings words = concat({"culab"}, invocation);
  for (const auto& [name, value] : with_values(measured, trigger.sizes)) {
    const ParamInfo& param = *find_named(experiment.subject.params, name);
    if (value != param.value || is_given(name, experiment, sweep))
      words.insert(words.end(), {"--set", name + "=" + as_yaml(value)});
  }
  const Inputs& inputs = trigger.inputs;
  if (inputs.seed != 0 || experiment.inputs.seed != 0)
    words.insert(words.end(), {"--seed", std::to_string(inputs.seed)});
  if (inputs.pattern != ValuePattern::drawn)
    words.insert(words.end(),
                 {"--values", fmt::format("{}={}", inputs.buffer, name_of(inputs.pattern))});
  if (inputs.misaligned) words.emplace_back("--misaligned");
  // What only the sanitizer sees needs a level that runs it.
  if (trigger.incident) words.emplace_back("--quick");
  std::ranges::transform(words, words.begin(), shell_word);
  return join(words, " ");
}

}  // namespace culab
