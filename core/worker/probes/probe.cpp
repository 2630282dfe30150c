// The worker's part in a probe: it changes and counts the inputs as the plugin makes them, and then
// verifies each variant briefly.

#include <fmt/format.h>

#include <algorithm>
#include <cfenv>
#include <cmath>

#include "worker/probes/values.hpp"
#include "worker/steps.hpp"
#include "worker/verify/made_up.hpp"

namespace culab {
namespace {

/// Infinite if any is NaN, or too large for its output. A causal mask has some in every case.
double count_infinities(Workspace& workspace) {
  double count = 0;
  for (auto& [id, expected] : workspace.expected) {
    const Scalars output = scalars_of(workspace.buffers[id], Side::host);
    if (!expected.has_values() || !output.type.floating()) continue;
    const Magnitudes& sizes = expected.magnitudes();
    if (sizes.first_nan != nowhere) return INFINITY;
    if (std::isinf(sizes.largest)) {
      count += static_cast<double>(output.count - sizes.finite);
    } else if (sizes.largest > precision_of(output.type).largest) {
      return INFINITY;
    }
  }
  return count;
}

void read_watched_value(Session& session, const OutputElement& element) {
  const auto found = session.workspace.expected.find(element.buffer);
  if (found == session.workspace.expected.end() || !found->second.has_values()) return;
  const Scalars& values = found->second.values(false);
  session.glimpse.watched = value_at(values, element.index);
}

/// A read past the end of an input depends on the sizes, and may show on only one poison: fmaxf
/// passes over NaN.
void verify_briefly(Session& session, VariantState& variant) {
  constexpr double brief = 2e-3;
  run_first(session, variant, false);
  if (session.job.mode == Mode::perturb || session.job.made_up)
    variant.digest = variant.verifier->digest();
  if (session.job.mode == Mode::perturb) return look_for_cache(session, variant);
  const Inputs& inputs = session.job.inputs;
  const bool ordinary = inputs.pattern == ValuePattern::drawn && !inputs.misaligned;
  if (variant.body.timed != 0 && variant.first_run_seconds < brief && ordinary)
    run_again(session, variant);
}

}  // namespace

void count_buffer(Session& session, const culab_buffer& spec) {
  if (!is_probe(session.job.mode)) return;
  Glimpse& glimpse = session.glimpse;
  const bool input = spec.role == CULAB_INPUT || spec.role == CULAB_IN_PLACE;
  glimpse.buffers.push_back({text_of(spec.name), static_cast<double>(spec.count), input,
                             scalar_of(spec).floating(), spec.drawn != 0});
  glimpse.too_large =
      session.job.most_elements > 0 && count_elements(glimpse) > session.job.most_elements;
  if (glimpse.too_large)
    throw Failure(Symptom::cannot_run, "The case is too large for an extra test run.");
}

void change_values(Session& session, const Buffer& buffer) {
  const Job& job = session.job;
  if (job.inputs.pattern != ValuePattern::drawn && buffer.name() == job.inputs.buffer) {
    apply_pattern(buffer, job.inputs.pattern);
    std::feclearexcept(FE_INVALID);
  }
  if (job.made_up) make_up(scalars_of(buffer, Side::host), *job.made_up);
  if (job.nudge) apply_nudge(buffer, *job.nudge);
}

void require_inputs_as_asked(const Session& session) {
  const Inputs& inputs = session.job.inputs;
  if (inputs.seed != 0 && !session.worker.library.info.seeded)
    throw Failure(Symptom::gave_up,
                  "The plugin was built with an earlier SDK, which cannot take a seed. Rebuild it "
                  "with this culab's SDK.");
  Strings names;
  for (const Buffer& buffer : session.workspace.buffers) {
    if (buffer.has_starting_values()) names.push_back(buffer.name());
  }
  if (inputs.pattern != ValuePattern::drawn && !has(names, inputs.buffer))
    throw Failure(Symptom::gave_up, fmt::format("--values '{}' names no input; {}", inputs.buffer,
                                                suggest(inputs.buffer, names)));
}

void probe_variants(Session& session) {
  if (session.job.mode == Mode::survey) return;
  // A reference on the CPU may lose a NaN on its way, in fmax or a cast to an integer.
  const bool invalid_in_set_up = std::fetestexcept(FE_INVALID) != 0;
  seal_inputs(session);
  run_references(session, false);
  if (session.worker.ruined) return;
  if (session.job.nudge) return read_watched_value(session, session.job.nudge->watched);
  const double infinities = session.glimpse.infinities = count_infinities(session.workspace);
  if (session.job.inputs.pattern != ValuePattern::drawn &&
      (invalid_in_set_up || infinities > session.job.usual_infinities))
    throw Failure(Symptom::cannot_run, "The reference gives NaN or infinity on these values.");

  for (VariantState* variant : session.active_variants()) {
    if (!variant->verifier)
      attempt_or_retire_worker(session, *variant, [&] { verify_briefly(session, *variant); });
  }
}

}  // namespace culab
