// A first run may set a variant up, but may not compute the answer for the later ones.

#include <fmt/format.h>

#include "worker/steps.hpp"
#include "worker/verify/made_up.hpp"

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
          fmt::format("Only its first run computes the answer: later runs reuse the result that "
                      "the first one stored{}, whatever the inputs hold.",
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
  return Incident{Symptom::cached_part,
                  "Only its first run reads the inputs, so the time leaves out the work that only "
                  "the first run does."};
}

bool ignores_inputs(Session& session, VariantState& variant) {
  return variant.verifier->ignores_inputs(later_run_of(session, variant));
}

/// Whether the same inputs get one answer after a run on nearly the same, and another after a run
/// on very different ones. Noise, as from atomics, would not do that every time.
bool depends_on_last_run(Verifier& verifier, const Verifier::Run& run, const MadeUpInputs& inputs) {
  constexpr int rounds = 8;
  const auto on = [&](const std::function<void()>& change) {
    const bool as_before = verifier.answers_as_before(run, change);
    inputs.put_back();
    return as_before;
  };
  const auto on_real = [&] { return on([] {}); };
  const auto on_nearly_real = [&] { return on([&] { inputs.change_few(); }); };
  const auto on_others = [&] { return on([&] { inputs.change_all(1); }); };
  for (int round = 0; round < rounds; ++round) {
    if (!on_real() || !on_nearly_real() || on_others() || on_nearly_real()) return false;
    on_others();
  }
  return true;
}

}  // namespace

void look_for_cache(Session& session, VariantState& variant) {
  Verifier& verifier = *variant.verifier;
  if (!verifier.answer_follows_inputs()) return;
  session.later_run = true;
  const Verifier::Run run = later_run_of(session, variant);
  for (const bool integers_too : {false, true}) {
    const MadeUpInputs inputs(session.workspace, variant.side, integers_too);
    if (depends_on_last_run(verifier, run, inputs))
      throw Failure(Symptom::cached_answer,
                    "It repeats its previous answer when only a few elements of the inputs have "
                    "changed.");
    if (!verifier.ignores(inputs, run)) {
      variant.evidence.probing = Probing{.reads_inputs = true};
      return;
    }
    if (!inputs.covers_all()) continue;
    return variant.evidence.incidents.push_back(
        {Symptom::ignores_inputs,
         "Its timed runs do not read the inputs: they write the same output whatever the inputs "
         "hold."});
  }
  variant.evidence.not_checked.push_back({"caches", "Whether its timed runs read the inputs",
                                          "culab can only change inputs that are numbers.", true});
}

void look_for_cached_work(Session& session, VariantState& variant) {
  if (const Strings kept = variant.verifier->kept_scratch(); !kept.empty()) {
    if (ignores_inputs(session, variant))
      throw Failure(Symptom::cached_answer, cached_answer(" in " + listed(kept)).text);
    variant.evidence.incidents.push_back(
        {Symptom::kept_scratch, fmt::format("Its timed runs use what its first run left in {}, so "
                                            "the time leaves out the work of computing that.",
                                            listed(kept))});
    return;
  }
  const auto suspicion = suspect_first_run(variant);
  if (session.is_reference(variant)) return;  // A decoy would have nothing to match.
  if (suspicion && session.workspace.has_inputs() && ignores_inputs(session, variant))
    variant.evidence.suspicion = *suspicion;
}

}  // namespace culab
