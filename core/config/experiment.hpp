// One item of `experiments`.
#pragma once

#include <optional>

#include "config/config.hpp"
#include "config/read.hpp"

namespace culab::config {

constexpr double most_cases = 1e6;

struct Context {
  const SubjectKinds& kinds;
  const Source& source;
  Mistakes& mistakes;
  std::vector<Entry> overrides;
  Strings names;     // Of the experiments so far, chosen or not.
  double cases = 0;  // So far.
};

/// Nothing if it was not chosen, or its subject was not found.
std::optional<Step> read_experiment(const Node& node, Context& context);

}  // namespace culab::config
