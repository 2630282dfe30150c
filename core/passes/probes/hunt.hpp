// A hunt looks around one case for inputs on which its variants fail. Each step has a
// file of its own, and probes.cpp takes them in order.
#pragma once

#include "passes/probes/survey.hpp"

namespace culab {

/// A probe that a variant has failed, and that is yet to be shrunk and confirmed.
struct Lead {
  const Probed* failed = nullptr;
  std::string param;        // The size that was being varied, if one was.
  std::int64_t anchor = 0;  // A value of it at which the variant was right.
};

struct Hunt {
  Bench& bench;
  Prober prober;
  Layout layout;
  ProbePoint base;   // A small case, in which the variants are right.
  Strings variants;  // Those that are still being probed.
  std::vector<Lead> leads;
  std::map<std::string, Evidence> seen;  // By variant. Each has its `probing`.

  [[nodiscard]] bool thorough() const { return bench.experiment.thorough; }

  /// For each variant, and for the set-up.
  [[nodiscard]] double limit_under_tool() const { return thorough() ? bench.job.limit : 1.5; }

  /// The values that the point gives to the sizes.
  [[nodiscard]] Params sizes_at(const ProbePoint& point) const {
    Params sizes = point.params;
    std::erase_if(sizes, [&](const Param& param) { return !find_named(layout.sizes, param.name); });
    return sizes;
  }

  [[nodiscard]] Strings variants_without_size_lead() const {
    Strings left = variants;
    for (const Lead& lead : leads) {
      if (!lead.param.empty()) std::erase(left, lead.failed->variant);
    }
    return left;
  }

  /// For all that are still being probed. The level promises these only as far as its time allows.
  void leave_out(const char* check, const std::string& what, const std::string& why) {
    for (const std::string& variant : variants)
      add_evidence(seen[variant], {.not_checked = {{check, what, why, true}}});
  }
};

constexpr double seconds_for_one = 0.2, seconds_for_restart = 0.4;
constexpr const char* no_time_to_probe = "no time was left. --thorough tries them all.";

/// Settles on a base. Variants that are not right even there are probed no further.
void find_base(Hunt& hunt);

void probe_caches(Hunt& hunt);
void probe_values(Hunt& hunt);
void probe_sizes(Hunt& hunt);
void probe_values_in_long_cases(Hunt& hunt);

/// These two are for a thorough check.
void probe_alignment(Hunt& hunt);
void probe_past_32_bits(Hunt& hunt);

/// True also if its census does not name the kernel of every launch.
bool may_launch(const Evidence& row, const std::function<bool(const Kernel&)>& is_such);

/// Gives the names of the kernels whose threads hand over with a fence and a flag.
Strings probe_for_races(Hunt& hunt, const ProbePoint& point, const Strings& variants);

/// With that, memcheck and racecheck, in a small case. `variants` may have some that were not
/// probed.
void probe_with_sanitizer(Hunt& hunt, const Strings& variants);

/// Shrinks each, and gives its variant a trigger if that fails in a fresh process too.
void follow_leads(Hunt& hunt);

/// Adds to a variant's evidence what it passed, and the probes that gave no answer.
void summarise(const Hunt& hunt, Evidence& seen);

/// The sanitizer's account of a fault that a variant makes at this point, if it has one.
std::optional<Complaint> locate_fault(Hunt& hunt, const ProbePoint& point,
                                      const std::string& variant);

}  // namespace culab
