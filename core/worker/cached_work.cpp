#include "worker/cached_work.hpp"

#include <fmt/format.h>

#include "worker/runs.hpp"

namespace culab {
namespace {

/// How much longer the first run must take for a cached answer to be suspected.
struct Excess {
  double factor, seconds;
};
constexpr Excess on_gpu{1.5, 2e-6}, on_host{3, 200e-6};
constexpr double certain_factor = 10;

constexpr const char* remedy =
    "Do all of the work in every run, and reset its counters. What need not be timed belongs in "
    "the set-up.";

Finding cached_answer(const std::string& store) {
  return {FindingKind::not_repeatable, Severity::error,
          fmt::format("Only its first run computes the answer: later ones give it from what that "
                      "left{}, whatever the inputs hold.",
                      store),
          remedy};
}

/// The finding that it deserves if its first run reads the inputs and the later ones do not.
std::optional<Finding> judge_first_run(const VariantState& variant) {
  const Census census = variant.census.value_or(Census{});
  if (census.first_run_launched_more && census.launches == 0) return cached_answer("");
  if (!variant.result.seconds) return std::nullopt;

  const bool device = variant.side == Side::device;
  const double first = device ? census.first_run_seconds : variant.first_run_seconds;
  const double later = variant.result.seconds->estimate;
  const Excess least = device ? on_gpu : on_host;
  const bool took_longer = first > least.factor * later && first > later + least.seconds;
  if (!took_longer && !census.first_run_launched_more) return std::nullopt;

  // More kernels or copies may only put the inputs in another form. The same ones cannot.
  const bool same_kernels = device && !census.first_run_launched_more;
  if (!census.first_run_copied_more && (same_kernels || first > certain_factor * later))
    return cached_answer("");
  return Finding{
      FindingKind::cached_work, Severity::warning,
      "Only its first run reads the inputs, so the work that it alone does is not timed.", remedy};
}

}  // namespace

void look_for_cached_work(Session& session, VariantState& variant) {
  if (const Strings kept = variant.verifier->kept_scratch(); !kept.empty()) {
    if (ignores_inputs(session, variant))
      throw Failure(FindingKind::not_repeatable, cached_answer(" in " + listed(kept)).message,
                    remedy);
    variant.result.findings.push_back(
        {FindingKind::cached_work, Severity::warning,
         fmt::format(
             "Its timed runs use what its first run left in {}, so making that is not timed.",
             listed(kept)),
         "If that is meant, fill the buffer in the set-up, and leave it out of 'writes'."});
    return;
  }
  const auto finding = judge_first_run(variant);
  if (session.is_reference(variant)) return;  // A decoy would have nothing to match.
  if (finding && session.workspace.has_inputs() && ignores_inputs(session, variant))
    variant.result.suspicion = *finding;
}

}  // namespace culab
