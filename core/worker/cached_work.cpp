// A first run may set a variant up, but may not compute the answer for the later ones.

#include <fmt/format.h>

#include "worker/steps.hpp"

namespace culab {
namespace {

/// How much longer the first run must take for a cached answer to be suspected.
struct Excess {
  double factor, seconds;
};
constexpr Excess on_gpu{1.5, 2e-6}, on_host{3, 200e-6};
constexpr double certain_factor = 10;

Incident cached_answer(const std::string& store) {
  return {Symptom::cached_answer,
          fmt::format("Only its first run computes the answer: later ones give it from what that "
                      "left{}, whatever the inputs hold.",
                      store)};
}

/// What it has done, if its first run reads the inputs and the later ones do not.
std::optional<Incident> suspect_first_run(const VariantState& variant) {
  const Census census = variant.census.value_or(Census{});
  if (census.first_run_launched_more && census.launches == 0) return cached_answer("");
  if (!variant.evidence.seconds) return std::nullopt;

  const bool device = variant.side == Side::device;
  const double first = device ? census.first_run_seconds : variant.first_run_seconds;
  const double later = variant.evidence.seconds->estimate;
  const Excess least = device ? on_gpu : on_host;
  const bool took_longer = first > least.factor * later && first > later + least.seconds;
  if (!took_longer && !census.first_run_launched_more) return std::nullopt;

  // More kernels or copies may only put the inputs in another form. The same ones cannot.
  const bool same_kernels = device && !census.first_run_launched_more;
  if (!census.first_run_copied_more && (same_kernels || first > certain_factor * later))
    return cached_answer("");
  return Incident{
      Symptom::cached_part,
      "Only its first run reads the inputs, so the work that it alone does is not timed."};
}

}  // namespace

void look_for_cached_work(Session& session, VariantState& variant) {
  if (const Strings kept = variant.verifier->kept_scratch(); !kept.empty()) {
    if (ignores_inputs(session, variant))
      throw Failure(Symptom::cached_answer, cached_answer(" in " + listed(kept)).text);
    variant.evidence.incidents.push_back(
        {Symptom::kept_scratch,
         fmt::format(
             "Its timed runs use what its first run left in {}, so making that is not timed.",
             listed(kept))});
    return;
  }
  const auto suspicion = suspect_first_run(variant);
  if (session.is_reference(variant)) return;  // A decoy would have nothing to match.
  if (suspicion && session.workspace.has_inputs() && ignores_inputs(session, variant))
    variant.evidence.suspicion = *suspicion;
}

}  // namespace culab
