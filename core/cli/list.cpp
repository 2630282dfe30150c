#include <fmt/format.h>

#include <cmath>

#include "build/catalog.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "model/metrics.hpp"

namespace culab::cli {
namespace {

std::string describe_values(const ParamInfo& param) {
  const auto show = [&](const Value& value) { return format_value(value, param.unit); };
  // The ends of the type itself are no limit worth naming.
  const auto is_limit = [](const Value& value) {
    return std::abs(numeric_value(value).value_or(INFINITY)) < 0x1p63;
  };
  if (param.text == TextKind::file) return "a file";
  Strings parts{"default " + show(param.value)};
  if (!param.choices.empty()) parts.push_back("one of " + join(param.choices, ", "));
  if (is_limit(param.min)) parts.push_back("at least " + show(param.min));
  if (is_limit(param.max)) parts.push_back("at most " + show(param.max));
  return join(parts, "; ");
}

void say_item(const std::string& name, const std::string& text) {
  say(fmt::format("  {:<20} {}", name, text));
}

void describe(const SubjectInfo& plugin) {
  say(fmt::format("{}: {}\n\nParameters", plugin.name, plugin.summary));
  for (const ParamInfo& param : plugin.params)
    say_item(param.name, fmt::format("{} ({})", param.help, describe_values(param)));
  if (plugin.params.empty()) say("  none");
  say("\nVariants");
  for (const VariantInfo& variant : plugin.variants)
    say_item(variant.name, fmt::format("{} (on the {}{})", variant.help, name_of(variant.side),
                                       variant.on_request ? "; runs only if named" : ""));
  say("\nMetrics");
  for (const MetricInfo& metric : all_metrics(plugin)) say_item(metric.name, metric.help);
}

}  // namespace

ExitCode list(const Options& options) {
  Catalog catalog(options.plugins);
  if (!options.target.empty()) {
    describe(catalog.find({options.target}, ".").info);
    return success;
  }
  for (const Plugin& plugin : catalog.listing().plugins)
    say(fmt::format("{:<14} {}", plugin.info.name, plugin.info.summary));
  for (const auto& broken : catalog.listing().broken) complain("warning: " + broken.message);
  return success;
}

}  // namespace culab::cli
