// One item of `experiments`.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "config/keys.hpp"

namespace culab::config {
namespace {

constexpr double most_cases = 1e6;
constexpr std::int64_t most_repeats = 100;

/// Tells whether the step now knows what it runs.
bool read_subject(const Node& node, const Section& section, Step& step, const Context& context) {
  const auto is_named = [&](const SubjectKind& kind) { return section.find(kind.key) != nullptr; };
  const auto chosen = std::ranges::find_if(context.kinds, is_named);
  if (chosen == context.kinds.end()) {
    std::set<std::string> keys;
    for (const SubjectKind& kind : context.kinds) keys.insert(kind.key);
    throw Mistake(node.line, "the experiment has no '{}'; 'culab list' shows the plugins",
                  join({keys.begin(), keys.end()}, "' or '"));
  }
  for (const SubjectKind& other : context.kinds) {
    if (&other == &*chosen) continue;
    section.refuse({other.key}, fmt::format("cannot stand beside '{}'", chosen->key));
    Strings foreign = other.own_keys;
    std::erase_if(foreign, [&](const std::string& key) { return has(chosen->own_keys, key); });
    section.refuse(foreign, fmt::format("is only for a '{}'", other.key));
  }
  return section.read(chosen->key, [&](const Node& value) {
    step.line = context.source.implied ? 0 : value.line;
    chosen->read({value, section, context.overrides, context.source, context.mistakes}, step);
    step.experiment.subject.kind = chosen->key;
  });
}

Measure read_measure(const Node& node, bool program, Mistakes& mistakes) {
  const Section section(node, "'measure'", {"precision", "max_time", "timer", "cache", "repeats"},
                        mistakes);
  if (program)
    section.refuse({"precision", "max_time", "timer", "cache"},
                   "does not apply to a program, which is timed whole, 'repeats' times");
  Measure measure;
  section.read("precision", measure.precision, read_positive, Unit::percent);
  section.read("max_time", measure.max_time, read_positive, Unit::seconds);
  section.read("timer", measure.timer, read_enum<Timer>);
  section.read("cache", measure.cache, read_enum<Cache>);
  section.read("repeats", measure.repeats, read_count, 1, most_repeats);
  return measure;
}

void read_settings(const Section& section, Experiment& experiment, Mistakes& mistakes) {
  section.read("question", experiment.question, read_prose);
  section.read("measure", [&](const Node& value) {
    experiment.measure = read_measure(value, section.find("program") != nullptr, mistakes);
  });
  section.read("timeout", experiment.timeout, read_positive, Unit::seconds);
  section.read("thorough", experiment.thorough, read_flag);
  section.read("quick", [&](const Node& value) {
    experiment.quick = read_flag(value, "quick");
    if (experiment.quick && experiment.thorough)
      throw Mistake(value.line, "an experiment cannot be both 'quick' and 'thorough'; keep one");
  });
  section.read("explain", [&](const Node& value) {
    experiment.explain = value.kind == Node::map || read_flag(value, "explain");
    if (value.kind != Node::map) return;
    const Section choice(value, "explain", {"kernel", "launch"}, mistakes);
    choice.read("kernel", experiment.explained.kernel, read_text);
    choice.read("launch", experiment.explained.launch, read_count, 1, INT_MAX);
  });
  section.read_each("sanitize", [&](const Node& item) {
    experiment.sanitize.push_back(read_enum<SanitizerTool>(item, "sanitize"));
  });
}

void read_variants(const Section& section, Experiment& experiment, Mistakes& mistakes) {
  const Strings all = names_in(experiment.subject.variants);
  const std::size_t mistakes_before = mistakes.count();
  section.read_each("variants", [&](const Node& item) {
    const std::string name = read_choice(item, "variants", all);
    if (has(experiment.variants, name))
      throw Mistake(item.line, "'{}' is listed twice; keep one", name);
    experiment.variants.push_back(name);
  });
  if (section.find("variants") == nullptr) {
    for (const VariantInfo& variant : experiment.subject.variants) {
      if (!variant.on_request) experiment.variants.push_back(variant.name);
    }
  }
  // After a mistake too, or every later mention of the variant would count as another.
  if (experiment.variants.empty() || mistakes.count() > mistakes_before) experiment.variants = all;
  if (!has(experiment.variants, experiment.baseline))
    experiment.baseline = experiment.variants.front();
  section.read("baseline", [&](const Node& value) {
    experiment.baseline = read_choice(value, "baseline", all);
    if (!has(experiment.variants, experiment.baseline))
      throw Mistake(value.line, "the baseline '{}' is not among 'variants'; add it there",
                    experiment.baseline);
  });
}

std::string default_name(const std::string& plugin, const Strings& taken) {
  std::string name = plugin;
  for (int number = 2; has(taken, name); ++number) name = fmt::format("{}-{}", plugin, number);
  return name;
}

void check_all_set(const Node& experiment, const Step& step, Mistakes& mistakes) {
  for (const ParamInfo& param : step.experiment.subject.params) {
    const auto sets_it = [&](const Params& row) { return find_named(row, param.name) != nullptr; };
    if (!param.required || find_named(step.sweep.axes, param.name) != nullptr ||
        std::ranges::all_of(step.sweep.rows, sets_it))
      continue;
    mistakes.add(experiment.line,
                 fmt::format("some cases have no '{}'; give it in each, or a default in 'params'",
                             param.name));
  }
}

/// Tells whether the cases are few enough to walk.
bool count_cases(const Node& node, Step& step, Context& context) {
  const double count = step.sweep.count();
  context.cases += count;
  if (context.cases <= most_cases) {
    step.experiment.cases = static_cast<std::size_t>(count);
    return true;
  }
  const auto number = [](double cases) { return format_quantity(cases, Unit::none); };
  context.mistakes.add(node.line,
                       fmt::format("this sweep has {} cases, which takes the config past its limit "
                                   "of {}; use larger steps or fewer values",
                                   number(count), number(most_cases)));
  return false;
}

void add_expectation(const Node& item, Step& step, bool sweep_is_sound, const Context& context) {
  Expectation expectation = read_expectation(item, step.experiment, context.mistakes);
  if (!sweep_is_sound) return;
  expectation.rows = count_rows(expectation, step);
  const auto overridden = [&](const Param& param) {
    return find_named(context.overrides, param.name) != nullptr;
  };
  if (expectation.rows == 0 && std::ranges::none_of(expectation.where, overridden)) {
    throw Mistake(item.line, "no case has {}; use values that the experiment runs",
                  trimmed(expectation.label + " " +
                          describe_params(step.experiment.subject, expectation.where)));
  }
  step.experiment.expect.push_back(expectation);
}

}  // namespace

std::optional<Step> read_experiment(const Node& node, Context& context) {
  Mistakes& mistakes = context.mistakes;
  Strings keys{"name",     "build",   "question", "params",   "cases",    "variants",
               "baseline", "measure", "timeout",  "sanitize", "thorough", "explain",
               "expect",   "tune",    "charts",   "quick",    "accept"};
  for (const SubjectKind& kind : context.kinds) {
    for (const std::string& key : concat({kind.key}, kind.own_keys)) {
      add_once(keys, key);
    }
  }
  const Section section(node, "an experiment", keys, mistakes);
  const auto chosen = [&](const std::string& name) {
    context.names.push_back(name);
    return context.source.only.empty() || has(context.source.only, name);
  };
  Step step;
  Experiment& experiment = step.experiment;
  const bool named = section.read("name", [&](const Node& value) {
    experiment.name = printable(read_text(value, "name"));
    if (has(context.names, experiment.name))
      throw Mistake(value.line, "two experiments are named '{}'; rename one", experiment.name);
  });
  if (named && !chosen(experiment.name)) return std::nullopt;

  read_settings(section, experiment, mistakes);
  if (!read_subject(node, section, step, context)) return std::nullopt;
  if (!named) experiment.name = default_name(experiment.subject.name, context.names);
  if (!named && !chosen(experiment.name)) return std::nullopt;

  read_variants(section, experiment, mistakes);
  const std::size_t mistakes_before = mistakes.count();
  step.sweep =
      read_sweep(section, experiment.subject, without_tuned(context.overrides, section), mistakes);
  if (mistakes.count() == mistakes_before) check_all_set(node, step, mistakes);
  const bool sound = count_cases(node, step, context) && mistakes.count() == mistakes_before;
  section.read("tune",
               [&](const Node& tune) { read_tune(tune, context.overrides, step, mistakes); });
  find_files(node, context.source.find_file, step, mistakes);
  section.read("charts", [&](const Node& list) {
    experiment.charts = read_charts(list, experiment.subject, mistakes);
  });
  section.read_each("expect",
                    [&](const Node& item) { add_expectation(item, step, sound, context); });
  section.read_each("accept", [&](const Node& item) {
    experiment.accept.push_back(read_acceptance(item, experiment, mistakes));
  });
  return step;
}

}  // namespace culab::config
