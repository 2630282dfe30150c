// Work that a kernel need not do. Each kind is named only if it costs a real share of the time.
#pragma once

#include "analyse/causes.hpp"

namespace culab {

/// In its accesses and branches, as the counters show it. The costliest comes first.
Explanations find_counted_waste(const Profile& profile);

/// In the arithmetic of its lines.
Explanations find_costly_instructions(const Profile& profile);

/// In the size of its grid.
Explanations find_grid_waste(const Profile& profile, const Card& card);

/// In loads that are coalesced, but too narrow to keep the memory busy.
std::optional<Explanation> find_narrow_loads(const Profile& profile);

/// In loading values again that are used only once each time. Any other waste goes before this.
std::optional<Explanation> find_repeated_loads(const Profile& profile);

/// A kernel takes at least as long as the busiest unit needs for the work that is left to it. Each
/// use is a share of a unit's peak.
double most_gain(const Counters& counters, std::initializer_list<double> uses_left);

/// A multiprocessor's use while it has work. Only a better grid gives work to an idle one.
inline double while_active(const Counters& counters, double use) {
  return counters.active > 0 ? use / counters.active : use;
}

/// Of any unit.
double highest_use(const Counters& counters);

}  // namespace culab
