// The readers of a config's keys. Each has a file of its own.
#pragma once

#include "config/config.hpp"

namespace culab::config {

inline const Strings top_keys{"title", "description", "experiments", "slurm"};

/// The outermost mapping, without the keys that are there only to hold an anchor. One whose anchor
/// nothing uses is a mistake, since it may have lost its indent.
Node load_top_level(const std::string& bytes, Mistakes& mistakes);

/// The plan's experiments tell whether a GPU is needed.
SlurmSettings read_slurm(const Node& node, const Plan& plan, Mistakes& mistakes);

struct Context {
  const SubjectKinds& kinds;
  const Source& source;
  Mistakes& mistakes;
  std::vector<Entry> overrides;
  Strings names;     // Of the experiments so far, chosen or not.
  double cases = 0;  // So far.
};

/// An item of `experiments`. Nothing if it was not chosen, or its subject was not found.
std::optional<Step> read_experiment(const Node& node, Context& context);

/// One value, a list or a range.
Axis read_axis(const Node& node, const ParamInfo& param, Mistakes& mistakes);

/// `overrides` that the plugin has no parameter for are passed over.
Sweep read_sweep(const Section& experiment, const SubjectInfo& plugin,
                 const std::vector<Entry>& overrides, Mistakes& mistakes);

/// Throws a Mistake if a comma of the list looks meant to group thousands or, where `fractions` are
/// allowed, as a decimal point. [64,128,256] and [64,128, 256] pass, as three items each.
void refuse_commas_in_numbers(const Node& list, bool fractions);

/// The step has its variants and its sweep. `overrides` replace the values that `over` lists.
void read_tune(const Node& node, const std::vector<Entry>& overrides, Step& step,
               Mistakes& mistakes);

/// The overrides that are for the sweep, and not for a parameter that the experiment tunes.
std::vector<Entry> without_tuned(std::vector<Entry> overrides, const Section& experiment);

/// Gives the step each file's path and its experiment each one's digest. `experiment` is its node.
void find_files(const Node& experiment, const FindFile& find_file, Step& step, Mistakes& mistakes);

std::vector<ChartSpec> read_charts(const Node& list, const SubjectInfo& plugin, Mistakes& mistakes);

Expectation read_expectation(const Node& node, const Experiment& experiment, Mistakes& mistakes);

/// How many results the expectation covers.
std::size_t count_rows(const Expectation& expectation, const Step& step);

/// An item of `accept`.
Acceptance read_acceptance(const Node& node, const Experiment& experiment, Mistakes& mistakes);

}  // namespace culab::config
