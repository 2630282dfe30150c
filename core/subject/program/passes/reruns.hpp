// Check runs whose outputs are compared. Their clocks are frozen, so that they print the same times
// and draw the same seeds.
#pragma once

#include "passes/pass.hpp"

namespace culab {

/// One kind of such run. Those with the same title are taken to be alike.
struct Rerun {
  std::string title;
  Strings environment;
};

inline const Rerun plain_rerun{"unchanged"};
constexpr const char* audit_title = "streams serialised";
constexpr const char* shared_poison_title = "shared memory filled with NaN";

/// Why a comparison could not be made, in sentences.
struct NotCompared : std::runtime_error {
  using std::runtime_error::runtime_error;
};

Job job_for_rerun(const Bench& bench, const Rerun& rerun);

// These throw NotCompared. With `confirming`, a fault has been seen, and they may take longer.

Attempt run_again(Bench& bench, const Rerun& rerun, bool confirming = false);

/// Of the run of that kind with this index, which is made unless it has been.
const Outputs& outputs_of(Bench& bench, const Rerun& rerun, std::size_t index,
                          bool confirming = false);

/// How the change alters the output, as a clause, if it does. What also varies between usual runs
/// does not count. Unless there is other evidence, the difference must be seen twice.
std::optional<std::string> try_change(Bench& bench, const Rerun& usual, const Rerun& changed,
                                      bool has_other_evidence = false);

}  // namespace culab
