#include "passes/probes/probes.hpp"

#include <algorithm>

#include "base/system.hpp"
#include "passes/probes/command.hpp"

namespace culab {
namespace {

// In seconds. The rest of the budget is for starting processes, and for the sanitizer.
constexpr double budget = 3, hunt_budget = 1.3;
// A probe of Python code takes longer, and the sanitizer gets none of the time.
constexpr double python_hunt_budget = 2.5;
constexpr std::size_t most_hunts_for_numbers = 4, most_hunts = 16;

/// Without inputs or expected values, nothing shows which parameters are sizes.
bool can_be_probed(const Evidence& row) {
  return !row.reference && (!row.checks.empty() || (row.output_checked && row.work.inputs > 0));
}

/// Whole numbers, but for those that a kernel is compiled with or a search chooses.
std::vector<SizeAxis> candidates_for_sizes(const Experiment& experiment, const Params& params) {
  Strings fixed = experiment.tune ? experiment.tune->over : Strings{};
  for (const KernelFile& kernel : experiment.subject.kernels)
    fixed = concat(fixed, instance_of(kernel, params).params);
  std::vector<SizeAxis> candidates;
  for (const ParamInfo& param : experiment.subject.params) {
    if (std::holds_alternative<std::int64_t>(param.value) && !has(fixed, param.name))
      candidates.emplace_back(param);
  }
  return candidates;
}

/// A range is in order, so its largest value is at one end.
Params largest_in(const Sweep& sweep, Params largest) {
  constexpr std::size_t most_listed = 1000;
  const auto raise = [&](const std::string& name, const Value& value) {
    if (Param* param = find_named(largest, name)) param->value = std::max(param->value, value);
  };
  for (const Params& row : sweep.rows) {
    for (const Param& param : row) raise(param.name, param.value);
  }
  for (const Axis& axis : sweep.axes) {
    const auto count = static_cast<std::size_t>(axis.count);
    for (std::size_t i = 0; i < std::min(count, most_listed); ++i) raise(axis.name, axis.at(i));
    raise(axis.name, axis.at(count - 1));
  }
  return largest;
}

}  // namespace

Probes::Probes(const Step& step, Domain tuned_domain)
    : sweep_(step.sweep), invocation_(step.invocation), tuned_domain_(std::move(tuned_domain)) {}

Params Probes::settings_of(Params params) const {
  std::erase_if(params, [&](const Param& param) { return has(sizes_, param.name); });
  return params;
}

const Probes::Known* Probes::find_known(const std::string& variant, const Params& params) const {
  const Params settings = settings_of(params);
  const auto found = std::ranges::find_if(known_, [&](const Known& known) {
    return known.variant == variant && known.settings == settings;
  });
  return found != known_.end() ? &*found : nullptr;
}

/// A flag or a word often picks another kernel, and a number more often tunes the same one.
bool Probes::has_new_choice(const std::string& variant, const Params& params) const {
  return std::ranges::any_of(params, [&](const Param& param) {
    const bool is_choice = std::holds_alternative<bool>(param.value) ||
                           std::holds_alternative<std::string>(param.value);
    return is_choice && std::ranges::none_of(known_, [&](const Known& known) {
             return known.variant == variant && includes(known.settings, {param});
           });
  });
}

/// Each variant is probed once whatever that costs, and so is each winner of a search.
bool Probes::is_due(const Bench& bench, const std::string& variant) const {
  const Experiment& experiment = bench.experiment;
  if (experiment.thorough) return true;
  if (find_known(variant, bench.job.params) != nullptr) return false;
  return std::ranges::count(known_, variant, &Known::variant) == 0 ||
         (experiment.tune && experiment.tune->variant == variant) ||
         (spent_ + dearest_ <= budget &&
          hunts_ <
              (has_new_choice(variant, bench.job.params) ? most_hunts : most_hunts_for_numbers));
}

Layout Probes::survey(Hunt& hunt) const {
  const Params& measured = hunt.bench.job.params;
  // The clock starts once a process is running, since on some machines its start takes seconds.
  hunt.prober.survey(measured, 1);
  const bool python = hunt.bench.experiment.subject.python;
  hunt.prober.allow(hunt.thorough() ? INFINITY : python ? python_hunt_budget : hunt_budget);
  return survey_sizes(hunt.prober, measured, candidates_for_sizes(hunt.bench.experiment, measured),
                      hunt.thorough() ? measured : largest_in(sweep_, measured));
}

Probes::Hunted Probes::hunt_around(Bench& bench, const Strings& variants, bool first) const {
  const Experiment& experiment = bench.experiment;
  const bool tuned = experiment.tune && has(variants, experiment.tune->variant);
  Hunt hunt{bench, {bench, tuned ? tuned_domain_ : [](const Params&) { return true; }}};
  hunt.layout.base = bench.job.params;
  hunt.base = {bench.job.params, bench.job.inputs};
  Strings unprobed;
  for (const Evidence& row : bench.rows) {
    if (!has(variants, row.variant)) continue;
    (can_be_probed(row) ? hunt.variants : unprobed).push_back(row.variant);
    hunt.seen[row.variant] = {.variant = row.variant, .probing = Probing{}};
  }

  if (!hunt.variants.empty()) {
    hunt.layout = survey(hunt);
    find_base(hunt);
    probe_caches(hunt);
  }
  if (!hunt.variants.empty()) {
    // Many inputs have many patterns, which must leave time for the sizes.
    const double for_sizes =
        hunt.layout.sizes.empty() || hunt.thorough() ? 0 : hunt.prober.seconds_left() / 2;
    hunt.prober.allow(hunt.prober.seconds_left() - for_sizes);
    probe_values(hunt);
    hunt.prober.allow(std::max(0.0, hunt.prober.seconds_left()) + for_sizes);
    probe_sizes(hunt);
    probe_values_in_long_cases(hunt);
    if (hunt.thorough()) probe_alignment(hunt);
    if (hunt.thorough() && first) probe_past_32_bits(hunt);
  }
  hunt.prober.allow(hunt_budget);
  probe_with_sanitizer(hunt, concat(hunt.variants, unprobed));
  follow_leads(hunt);
  bench.executor.start_afresh();

  std::vector<Evidence> all;
  for (auto& [variant, seen] : hunt.seen) {
    summarise(hunt, seen);
    for (Trigger& trigger : seen.probing->triggers)
      trigger.command = command_for(trigger, bench.job.params, invocation_, experiment, sweep_);
    all.push_back(std::move(seen));
  }
  return {all, names_in(hunt.layout.sizes)};
}

std::vector<Evidence> Probes::run(Bench& bench) {
  if (bench.experiment.quick) return {};
  std::unique_lock lock(mutex_);
  std::vector<Evidence> all;
  Strings due;
  for (const Evidence& row : bench.rows) {
    if (find_failure(row) != nullptr || has_sanitizer_fault(row)) continue;
    if (!can_be_probed(row) && !on_device(bench.experiment.subject, row.variant)) continue;
    if (is_due(bench, row.variant)) {
      due.push_back(row.variant);
    } else if (const Known* known = find_known(row.variant, bench.job.params)) {
      all.push_back(known->found);
    } else if (has_new_choice(row.variant, bench.job.params)) {
      all.push_back(only_gap(
          row, {"probes", "Other sizes and values, with these settings", no_time_to_probe, true}));
    }
  }
  if (due.empty()) return all;

  const double start = os::now();
  const bool first = find_known(due[0], bench.job.params) == nullptr;
  // Otherwise the other lanes wait, since what is found may hold for their cases too.
  if (bench.experiment.thorough) lock.unlock();
  auto [rows, sizes] = hunt_around(bench, due, first);
  if (!lock) lock.lock();
  for (const std::string& size : sizes) add_once(sizes_, size);
  for (Evidence& seen : rows) {
    Evidence found{.variant = seen.variant, .incidents = seen.incidents, .hazards = seen.hazards};
    if (!seen.probing->triggers.empty())
      found.probing = Probing{.triggers = seen.probing->triggers};
    if (find_known(seen.variant, bench.job.params) == nullptr)
      known_.push_back({seen.variant, settings_of(bench.job.params), found});
    all.push_back(std::move(seen));
  }
  ++hunts_;
  spent_ += os::now() - start;
  dearest_ = std::max(dearest_, os::now() - start);
  return all;
}

}  // namespace culab
