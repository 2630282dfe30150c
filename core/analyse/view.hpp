// The results of one experiment, and what varies between them.
#pragma once

#include <span>

#include "model/run.hpp"

namespace culab {

using Rows = std::span<const Result>;

struct View {
  const Experiment& experiment;
  Rows rows;
  Strings varying;     // The parameters that take more than one value.
  Strings unlabelled;  // Those of them that also vary among the rows of one label.
  Strings gpus;
};

/// By experiment, case, card and variant.
void put_in_order(Run& run);

/// The run's results must be in order.
View view_of(const Run& run, const Experiment& experiment);

/// The rows of each case on each card.
std::vector<Rows> cases_of(Rows rows);

/// What sets this row's case apart: "elements = 1,000", with the card if there are several.
std::string case_label(const View& view, const Result& result);

/// Null if the baseline has no time in this case.
const Result* baseline_in(const Experiment& experiment, Rows one_case);

/// Nothing unless both have a time for the same work.
std::optional<Interval> speedup_over(const Result* baseline, const Result& result);

/// Of a program's kernels over those of its reference.
std::optional<Interval> kernel_speedup_of(const Result& result);

/// How many times faster or slower: at least 1.
double factor_of(const Interval& ratio);

/// Whether a ratio of two times cannot be told from 1, or is too near it to mention.
bool is_level(const Interval& ratio);

/// "flops" for work that is mostly arithmetic, and otherwise "bandwidth".
const char* leading_rate(const Work& work);

std::optional<double> metric_of(const Result& result, const std::string& name);

const Card* card_of(const Run& run, const Result& result);

}  // namespace culab
