// What became of one variant in one case: which row it is, the evidence, and the verdict.
#pragma once

#include <algorithm>

#include "model/evidence.hpp"

namespace culab {

CULAB_NAMED_ENUM(Status, ok, wrong, crashed, timeout, error, skipped);

constexpr bool is_failure(Status status) {
  return status != Status::ok && status != Status::skipped;
}

/// What limits a time.
CULAB_NAMED_ENUM(Cause,
                 none,  // It has no time on a GPU.
                 unknown, launch, host, copying, memory, l2, l1, arithmetic, issue, latency,
                 small_grid, low_occupancy, uncoalesced, bank_conflicts, divergence, spills,
                 atomics, double_precision, slow_function, integer_division, idle_grid, last_wave,
                 narrow_loads, repeated_loads, debug_build);

/// With the variant, this tells a row from all others.
struct RowKey {
  std::string experiment;
  std::size_t case_index = 0;
  std::string label;  // Of its case, if the config gave one.
  Params params;
  std::string gpu;   // The card's name, which also tells apart the runs of a merged report.
  std::string card;  // Card::id
};

/// Raised in each release whose rules could judge the same evidence otherwise.
constexpr int rules_version = 2;

/// What the evidence means. Only the judge sets it.
struct Verdict {
  int rules = rules_version;  // A verdict by other rules stands as it was stored.
  Status status = Status::ok;
  bool verified = false;
  bool memory_fault = false;  // It faulted the GPU or wrote out of bounds there.
  bool expected = false;      // A failure that an expectation asked for.
  Cause cause = Cause::none;
  std::string limit;              // The cause, in words.
  std::string message;            // Why it is not ok.
  std::vector<Finding> findings;  // The worst first.
};

struct Result : RowKey, Evidence, Verdict {};

inline bool has_finding(const Verdict& verdict, Severity severity) {
  return std::ranges::count(verdict.findings, severity, &Finding::severity) > 0;
}

inline bool has_finding(const Verdict& verdict, FindingKind kind) {
  return std::ranges::count(verdict.findings, kind, &Finding::kind) > 0;
}

}  // namespace culab
