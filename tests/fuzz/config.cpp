// Any bytes give a plan or a UsageError, and the config that a report shows asks the same again.
#include <cstdlib>

#include "base/error.hpp"
#include "support/samples.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace culab;
  Plan plan;
  try {
    plan = test::plan_of({data, size});
  } catch (const UsageError&) {
    return 0;
  }
  const Plan again = test::plan_of(plan.config);
  for (std::size_t i = 0; i < plan.steps.size(); ++i) {
    const std::size_t last = plan.steps[i].experiment.cases - 1;
    if (plan.steps[i].sweep.at(last) != again.steps.at(i).sweep.at(last)) std::abort();
  }
  return 0;
}
