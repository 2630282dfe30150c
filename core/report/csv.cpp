#include <fmt/format.h>

#include <cmath>

#include "analyse/view.hpp"
#include "report/report.hpp"

namespace culab {
namespace {

std::string text_field(std::string_view raw) {
  std::string text = printable(raw);
  // A spreadsheet would run these as a formula.
  const std::size_t first = text.find_first_not_of(" \t\n");
  if (first != std::string::npos && contains("=+-@", text.substr(first, 1))) text.insert(0, "'");
  if (text.find_first_of(",\"\n;\t") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string number_field(std::optional<double> value) {
  return value && std::isfinite(*value) ? fmt::format("{}", *value) : "";
}

Strings fixed_fields(const Result& result) {
  const auto bound = [&](double Interval::* which) {
    return result.seconds ? number_field((*result.seconds).*which) : "";
  };
  return {text_field(result.experiment),
          std::to_string(result.case_index),
          text_field(result.variant),
          text_field(result.gpu),
          text_field(result.card),
          std::string(name_of(result.status)),
          result.verified ? "true" : "false",
          bound(&Interval::estimate),
          bound(&Interval::low),
          bound(&Interval::high),
          result.timing ? std::string(name_of(result.timing->timer)) : "",
          text_field(result.message)};
}

}  // namespace

std::string render_csv(const Run& run) {
  Strings headings{"experiment", "case",    "variant",     "gpu",          "card",  "status",
                   "verified",   "seconds", "seconds_low", "seconds_high", "timer", "message"};
  Strings params, metrics;
  for (const Experiment& experiment : run.experiments) {
    for (const ParamInfo& param : experiment.plugin.params) {
      if (!has(params, param.name)) params.push_back(param.name);
    }
    for (const MetricInfo& metric : all_metrics(experiment.plugin)) {
      if (!experiment.explain && find_named(counter_metrics(), metric.name) != nullptr) continue;
      if (!has(metrics, metric.name) && metric.name != "time") metrics.push_back(metric.name);
    }
  }
  for (const std::string& name : params)
    headings.push_back(text_field(has(headings, name) ? "param_" + name : name));
  for (const std::string& name : metrics)
    headings.push_back(text_field(has(headings, name) ? "metric_" + name : name));

  std::string csv = join(headings, ",") + '\n';
  for (const Result& result : run.results) {
    Strings fields = fixed_fields(result);
    for (const std::string& name : params) {
      const Param* param = find_named(result.params, name);
      fields.push_back(param == nullptr              ? ""
                       : numeric_value(param->value) ? plain_value(param->value)
                                                     : text_field(plain_value(param->value)));
    }
    for (const std::string& name : metrics) fields.push_back(number_field(metric_of(result, name)));
    csv += join(fields, ",") + '\n';
  }
  return csv;
}

}  // namespace culab
