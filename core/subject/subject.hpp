// A subject is anything that culab can run: a plugin, or a program. All that runs it goes through
// this interface, and does not know its kind. Its parameters and variants are in its experiment's
// SubjectInfo.
#pragma once

#include "build/catalog.hpp"
#include "execute/station.hpp"
#include "model/plan.hpp"
#include "passes/pass.hpp"

namespace culab {

class Subject {
 public:
  virtual ~Subject() = default;

  /// Builds what the step's cases need, and gives the step its sources and the experiment its
  /// BuildInfo. Throws UsageError.
  virtual void build(Step& step, Catalog& catalog) = 0;

  /// If not, each job has one variant, and its row is stored before the next one starts.
  [[nodiscard]] virtual bool runs_variants_together() const = 0;

  /// For all the jobs of the case and the variants that `job` names.
  virtual std::unique_ptr<Executor> executor_for(const Step& step, const Job& job,
                                                 Station& station) = 0;

  [[nodiscard]] virtual Passes passes() const = 0;
};

}  // namespace culab
