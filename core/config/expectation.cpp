// Reads the items of an experiment's `expect` and `accept`.

#include <algorithm>

#include "config/keys.hpp"

namespace culab::config {
namespace {

/// The tuned variant's row has the winner's values, whatever the case began with.
void refuse_tuned_values(const Node& node, const Expectation& expectation,
                         const Experiment& experiment) {
  const auto& tune = experiment.tune;
  if (!tune || (!expectation.variant.empty() && expectation.variant != tune->variant)) return;
  for (const Param& param : expectation.where) {
    if (has(tune->over, param.name))
      throw Mistake(node.line,
                    "'{}' is tuned, so only its best value has a result; remove it from 'where'",
                    param.name);
  }
}

}  // namespace

Expectation read_expectation(const Node& node, const Experiment& experiment, Mistakes& mistakes) {
  const SubjectInfo& plugin = experiment.subject;
  const Section section(
      node, "an expectation",
      {"variant", "where", "status", "finding", "metric", "at_least", "at_most", "equals"},
      mistakes);
  Expectation expectation;
  section.read("variant", expectation.variant, read_choice, experiment.variants);
  section.read("where", [&](const Node& value) {
    expectation.where = read_params(value, "'where'", plugin, mistakes);
    std::erase_if(expectation.where, [&](const Param& param) {
      if (param.name == label_dimension) expectation.label = plain_value(param.value);
      return param.name == label_dimension;
    });
  });
  section.read("status", expectation.status, read_enum<Status>);
  section.read("finding", expectation.finding, read_enum<FindingKind>);
  const bool measured =
      section.read("metric", expectation.metric, read_choice, names_in(all_metrics(plugin)));

  bool bounded = false;
  for (const auto& [key, bound] :
       {std::pair{"at_least", &expectation.at_least}, std::pair{"at_most", &expectation.at_most},
        std::pair{"equals", &expectation.equals}}) {
    bounded |= section.find(key) != nullptr;
    if (!measured) continue;
    section.read(key, [&](const Node& value) {
      *bound = read_number(value, key, unit_of_metric(plugin, expectation.metric)).real;
    });
  }

  const bool has_metric = section.find("metric") != nullptr;
  const bool has_outcome = section.find("status") != nullptr || section.find("finding") != nullptr;
  if (bounded != has_metric || has_metric == has_outcome) {
    throw Mistake(
        node.line,
        "an expectation needs either a 'status' or a 'finding', or a 'metric' with 'at_least', "
        "'at_most' or 'equals'");
  }
  if (expectation.at_least && expectation.at_most && *expectation.at_least > *expectation.at_most) {
    throw Mistake(node.line, "'at_least' is above 'at_most', so this can never hold; swap them");
  }
  refuse_tuned_values(node, expectation, experiment);
  if (expectation.status == Status::skipped) {
    throw Mistake(
        node.line,
        "a skipped case checks nothing, so 'skipped' cannot be expected; remove the expectation");
  }
  return expectation;
}

Acceptance read_acceptance(const Node& node, const Experiment& experiment, Mistakes& mistakes) {
  const Section section(node, "an item of 'accept'", {"finding", "variant", "line", "why"},
                        mistakes);
  Acceptance acceptance;
  section.read("finding", acceptance.finding, read_enum<FindingKind>);
  section.read("variant", acceptance.variant, read_choice, experiment.variants);
  section.read("line", acceptance.line, read_count, 1, INT32_MAX);
  section.read("why", acceptance.why, read_prose);
  if (section.find("finding") == nullptr || acceptance.why.empty())
    throw Mistake(node.line,
                  "an item of 'accept' needs a 'finding' and a 'why', as in {finding: leak, why: "
                  "the pool lives until the exit}");
  return acceptance;
}

std::size_t count_rows(const Expectation& expectation, const Step& step) {
  // An axis that `where` does not name only multiplies the count, so it need not be walked.
  Sweep named = step.sweep;
  std::erase_if(named.axes, [&](const Axis& axis) {
    return find_named(expectation.where, axis.name) == nullptr;
  });
  const auto walked = static_cast<std::size_t>(named.count());
  std::size_t matches = 0;
  for (std::size_t i = 0; i < walked; ++i) {
    const bool labelled = expectation.label.empty() || expectation.label == named.label_at(i);
    matches += labelled && includes(named.at(i), expectation.where) ? 1 : 0;
  }
  return matches * (step.experiment.cases / walked) *
         (expectation.variant.empty() ? step.experiment.variants.size() : 1);
}

}  // namespace culab::config
