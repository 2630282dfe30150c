// The pass that tries to break a variant before it is called verified: on other sizes, values and
// alignments, under the sanitizer, and with its inputs changed between runs. Its time budget is for
// a whole experiment, so one object serves all of an experiment's cases, on any thread.
#pragma once

#include <mutex>

#include "model/plan.hpp"
#include "passes/probes/hunt.hpp"

namespace culab {

class Probes {
 public:
  /// `tuned_domain` binds only the variant that is tuned.
  Probes(const Step& step, Domain tuned_domain);

  std::vector<Evidence> run(Bench& bench);

 private:
  /// A variant, in all the cases that differ only in their sizes.
  struct Known {
    std::string variant;
    Params settings;
    Evidence found;  // What holds for those cases too.
  };

  struct Hunted {
    std::vector<Evidence> rows;
    Strings sizes;
  };

  [[nodiscard]] Params settings_of(Params params) const;
  [[nodiscard]] const Known* find_known(const std::string& variant, const Params& params) const;
  [[nodiscard]] bool has_new_choice(const std::string& variant, const Params& params) const;
  [[nodiscard]] bool is_due(const Bench& bench, const std::string& variant) const;
  [[nodiscard]] Layout survey(Hunt& hunt) const;

  /// The dearest probes are made only from the `first` of the cases that differ only in their
  /// sizes.
  Hunted hunt_around(Bench& bench, const Strings& variants, bool first) const;

  Sweep sweep_;
  Strings invocation_;
  Domain tuned_domain_;  // Any thread may call it.

  std::mutex mutex_;
  Strings sizes_;
  std::vector<Known> known_;
  std::size_t hunts_ = 0;
  double spent_ = 0, dearest_ = 0;  // In seconds.
};

}  // namespace culab
