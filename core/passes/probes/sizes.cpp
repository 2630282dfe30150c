// Probes other sizes: each by itself, from the smallest upwards.

#include <algorithm>
#include <cmath>
#include <set>

#include "passes/probes/hunt.hpp"

namespace culab {
namespace {

constexpr double most_default_elements = 0x1p28, most_thorough_elements = 0x1p30;
constexpr double thorough_seconds_for_one = 5;

/// A default of 0 that stands for another size is probed as if it were a small size.
std::int64_t centre_of(const Hunt& hunt, const SizeAxis& axis) {
  constexpr std::int64_t small = 64;
  const std::int64_t value = hunt.base.size(axis.name);
  return value > 0 ? value : axis.at_least(small);
}

class SizeHunt {
 public:
  explicit SizeHunt(Hunt& hunt)
      : hunt_(hunt),
        narrow_(hunt.base),
        most_elements_(
            2 * count_elements(hunt.prober.probe_one(hunt.base, hunt.variants.at(0)).glimpse)) {}

  void run() {
    for (const auto& [ratio, axis, value] : plan()) {
      if (!hunt_.prober.has_time()) return note_lack_of_time(ratio);
      // Far out along one size, the others are kept small, so that the probe stays cheap.
      probe(*axis, (ratio > far_ratio ? narrow_ : hunt_.base).with(axis->name, value));
    }
  }

 private:
  static constexpr double far_ratio = 4;
  using Planned = std::tuple<double, const SizeAxis*, std::int64_t>;

  /// The level promises as many sizes as its time allows, but not none.
  void note_lack_of_time(double ratio) {
    constexpr std::size_t least_probes = 4;
    if (probes_ >= least_probes)
      return hunt_.leave_out("sizes", ratio > 1 ? "Some of the larger sizes" : "Most other sizes",
                             no_time_to_probe);
    for (const std::string& variant : hunt_.variants_without_size_lead())
      hunt_.seen[variant].not_checked.push_back(
          {"sizes", "Other sizes",
           std::string("even a small case is slow, and ") + no_time_to_probe});
  }

  [[nodiscard]] std::set<Planned> plan() const {
    std::set<Planned> all;
    for (const SizeAxis& axis : hunt_.layout.sizes) {
      const std::int64_t centre = centre_of(hunt_, axis);
      const std::int64_t largest = hunt_.layout.largest_of(axis);
      for (const std::int64_t value : values_to_probe(axis, centre, largest))
        all.emplace(static_cast<double>(value) / static_cast<double>(centre), &axis, value);
    }
    return all;
  }

  void probe(const SizeAxis& axis, const ProbePoint& point) {
    Strings variants = hunt_.variants_without_size_lead();
    std::erase_if(variants, [&](const std::string& variant) {
      return refused_.contains({variant, axis.name});
    });
    ++probes_;
    if (variants.empty()) return;
    const auto results = hunt_.prober.probe(point, variants, most_elements_);
    for (const Probed* probed : results) {
      if (probed->answer == Answer::wrong) {
        hunt_.leads.push_back({probed, axis.name, hunt_.base.size(axis.name)});
        // One variant's crash should not cost the others their probes.
        if (probed->cost_process)
          hunt_.prober.allow(hunt_.prober.seconds_left() + seconds_for_restart);
      }
      // Each further refusal of this kind would cost a process too.
      if (probed->answer == Answer::unclear && probed->cost_process && !hunt_.thorough())
        refused_.emplace(probed->variant, axis.name);
      if (probed->answer == Answer::right) learn_from(axis, *probed);
    }
  }

  /// Time may grow faster than the buffers do, as a product of matrices does.
  void learn_from(const SizeAxis& axis, const Probed& probed) {
    constexpr std::int64_t least_narrow = 7;
    const std::int64_t value = probed.point.size(axis.name);
    if (value >= least_narrow && value < narrow_.size(axis.name))
      narrow_ = narrow_.with(axis.name, value);
    const bool thorough = hunt_.thorough();
    quickest_ = std::min(quickest_, hunt_.prober.last_seconds());
    const double allowed = std::min(thorough ? thorough_seconds_for_one : seconds_for_one,
                                    hunt_.prober.seconds_left());
    const double spare = std::max(0.0, allowed) / (hunt_.prober.last_seconds() - quickest_ / 2);
    const double elements = count_elements(probed.glimpse);
    most_elements_ = std::max(most_elements_,
                              std::min(elements * std::pow(spare, 2.0 / 3),
                                       thorough ? most_thorough_elements : most_default_elements));
  }

  Hunt& hunt_;
  ProbePoint narrow_;
  double most_elements_;
  std::size_t probes_ = 0;
  double quickest_ = INFINITY;  // In seconds. Much of that is the same at any size.
  std::set<std::pair<std::string, std::string>> refused_;  // Variants and sizes.
};

}  // namespace

void probe_sizes(Hunt& hunt) {
  SizeHunt(hunt).run();
}

}  // namespace culab
