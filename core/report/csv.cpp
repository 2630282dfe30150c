#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analyse/view.hpp"
#include "report/report.hpp"

namespace culab {
namespace {

constexpr std::size_t usual_line_bytes = 256;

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

void add_param_fields(Strings& fields, const Strings& names, const Params& params) {
  for (const std::string& name : names) {
    const Param* param = find_named(params, name);
    const std::string text = param != nullptr ? plain_value(param->value) : "";
    fields.push_back(param != nullptr && numeric_value(param->value) ? text : text_field(text));
  }
}

/// Adds a heading for each parameter, and gives their names.
Strings add_param_headings(Strings& headings, const Run& run) {
  Strings names;
  for (const Experiment& experiment : run.experiments) {
    for (const ParamInfo& param : experiment.subject.params) {
      if (has(names, param.name)) continue;
      names.push_back(param.name);
      headings.push_back(
          text_field(has(headings, param.name) ? "param_" + param.name : param.name));
    }
  }
  return names;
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
  const bool labelled =
      std::ranges::any_of(run.results, [](const Result& row) { return !row.label.empty(); });
  if (labelled) headings.emplace_back("label");
  const Strings params = add_param_headings(headings, run);
  Strings metrics;
  for (const Experiment& experiment : run.experiments) {
    for (const MetricInfo& metric : all_metrics(experiment.subject)) {
      const BuiltInMetric* built_in = find_built_in(metric.name);
      const Needs needs = built_in != nullptr ? built_in->needs : Needs::nothing;
      if (needs == Needs::counters && !experiment.explain) continue;
      if (needs == Needs::tuning && !experiment.tune) continue;
      if (!has(metrics, metric.name) && metric.name != metric::time) metrics.push_back(metric.name);
    }
  }
  for (const std::string& name : metrics)
    headings.push_back(text_field(has(headings, name) ? "metric_" + name : name));

  std::string csv = join(headings, ",") + '\n';
  csv.reserve(usual_line_bytes * run.results.size());
  for (const Result& result : run.results) {
    Strings fields = fixed_fields(result);
    if (labelled) fields.push_back(text_field(result.label));
    add_param_fields(fields, params, with_values(result.params, result.tuned));
    for (const std::string& name : metrics) fields.push_back(number_field(metric_of(result, name)));
    csv += join(fields, ",") + '\n';
  }
  return csv;
}

std::string render_trials_csv(const Run& run) {
  Strings headings{"experiment", "case",    "variant",      "gpu",
                   "outcome",    "seconds", "race_seconds", "message"};
  const Strings params = add_param_headings(headings, run);
  std::string lines;
  for (const Result& result : run.results) {
    if (!result.tuning) continue;
    const std::vector<Finalist>& finalists = result.tuning->finalists;
    for (const Trial& trial : result.tuning->trials) {
      const auto raced = std::ranges::find(finalists, trial.values, &Finalist::values);
      Strings fields{text_field(result.experiment),
                     std::to_string(result.case_index),
                     text_field(result.variant),
                     text_field(result.gpu),
                     trial.values == result.tuned ? "winner" : std::string(name_of(trial.end)),
                     passed(trial.end) ? number_field(trial.seconds) : "",
                     raced != finalists.end() ? number_field(raced->seconds.estimate) : "",
                     text_field(trial.message)};
      add_param_fields(fields, params, with_values(result.params, trial.values));
      lines += join(fields, ",") + '\n';
    }
  }
  return lines.empty() ? "" : join(headings, ",") + '\n' + lines;
}

}  // namespace culab
