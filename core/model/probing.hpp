// What came of trying a variant on other sizes and values than those of the measured case.
#pragma once

#include "model/diagnosis.hpp"
#include "model/incident.hpp"
#include "model/inputs.hpp"
#include "model/value.hpp"

namespace culab {

CULAB_NAMED_ENUM(SizeTrait, unknown, above, below, large, small, not_multiple, not_power_of_two,
                 combination);

/// What the failing values of one size have in common: they are above `bound`, say, or only
/// `large` if there was no time to find a bound.
struct SizeRule {
  SizeTrait trait = SizeTrait::unknown;
  std::int64_t bound = 0;

  bool operator==(const SizeRule&) const = default;
};

/// The smallest inputs that were found on which a variant fails.
struct Trigger {
  Params sizes;
  Inputs inputs;
  std::string param;  // The size that matters, if one does.
  SizeRule rule;
  double elements = 0;  // Of the largest buffer.
  std::optional<Incident> incident;
  std::optional<Complaint> complaint;  // The sanitizer's. A trigger has this, an incident, or both.
  std::string command;                 // For a shell. It measures that case.
};

struct SizeRange {
  std::string name;
  std::int64_t least = 0, most = 0;
};

/// All but the triggers tell what the variant passed.
struct Probing {
  std::size_t sizes = 0;
  std::vector<SizeRange> ranges;
  std::size_t seeds = 0;
  std::vector<ValuePattern> patterns;
  bool misaligned = false;
  bool reads_inputs = false;
  std::vector<SanitizerTool> tools;
  Params sanitized;                // The sizes at which they ran.
  bool watched_for_races = false;  // In global memory.
  std::vector<Trigger> triggers;
};

}  // namespace culab
