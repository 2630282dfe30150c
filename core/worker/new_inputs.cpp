// After timing, a function must still be right when its inputs change at the same addresses. And it
// must not be quicker for having seen them before.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "worker/steps.hpp"
#include "worker/verify/made_up.hpp"

namespace culab {
namespace {

constexpr int rounds_to_be_sure = 5;

/// Whether one run took longer than another by more than any noise.
bool is_far_slower(const VariantState& variant, double slow, double quick, double factor) {
  constexpr double noise_of_gpu = 3e-6, noise_of_host = 20e-6, noise_of_host_variant = 200e-6;
  if (variant.side == Side::host) return slow > 2 * factor * quick + noise_of_host_variant;
  return slow > factor * quick + (variant.conditions.gated ? noise_of_gpu : noise_of_host);
}

/// As it was timed. NaN if the reading was lost.
double time_one_run(Session& session, VariantState& variant) {
  session.worker.channel.announce({variant.name()});
  session.workspace.restore_in_place(variant.side);
  if (variant.side == Side::host) {
    const double start = os::now();
    session.run_body(variant, nullptr);
    return os::now() - start;
  }
  const std::vector<Reading> readings = session.worker.stopwatch().time(
      {variant.conditions}, [&](cudaStream_t stream) { session.run_body(variant, stream); });
  return readings.empty() ? NAN : readings[0].seconds;
}

/// Copies a few short stretches of each random input over others, which leaves it as valid as it
/// was. None is where a cache is likely to take its key from. Tells whether there was such an
/// input.
bool change_few_elements(Workspace& workspace) {
  constexpr std::size_t longest = 64, sources = 13;
  static std::size_t calls = 0;
  const double distance = 0.02 * static_cast<double>(1 + calls++ % sources);
  bool changed = false;
  for (Buffer& buffer : workspace.buffers) {
    const culab_buffer& spec = buffer.spec();
    if (!buffer.has_starting_values() || buffer.is_weight || spec.drawn == 0 || spec.count < 2)
      continue;
    const std::size_t length = std::clamp<std::size_t>(spec.count / 256, 1, longest);
    const auto offset = [&](double share) {
      return static_cast<std::size_t>(share * static_cast<double>(spec.count - length)) *
             spec.element_size;
    };
    buffer.edit([&](const Region& region) {
      for (const double place : unlikely_places) {
        const std::size_t to = offset(place), from = offset(place - distance);
        if (to != from)
          copy_bytes(region.data() + to, region.data() + from, length * spec.element_size,
                     region.on_device());
      }
    });
    changed = true;
  }
  return changed;
}

/// Gives the time of that run.
double check_on_new_inputs(Session& session, VariantState& variant) {
  double seconds = NAN;
  try {
    variant.verifier->check_later_run([&](Poison /*poison*/) {
      seconds = time_one_run(session, variant);
      if (variant.side == Side::device) synchronize();
    });
  } catch (Failure& failure) {
    if (failure.symptom == Symptom::wrong_value || failure.symptom == Symptom::unwritten_value)
      failure.occasion = Occasion::new_inputs;
    throw;
  }
  return seconds;
}

/// A variant may do its work only in the calls that it expects to be checked.
void verify_and_compare_with_time(Session& session, VariantState& variant) {
  constexpr double factor = 3;
  double least = check_on_new_inputs(session, variant);
  // Otherwise the checks, or other processes, may slow these runs down.
  const bool is_comparable = variant.conditions.gated && variant.conditions.cache == Cache::cold;
  if (!variant.evidence.seconds || variant.side == Side::host || !is_comparable) return;
  const double timed = variant.evidence.seconds->estimate;
  for (int round = 0; round < rounds_to_be_sure; ++round) {
    if (!is_far_slower(variant, least, timed, factor)) return;
    least = std::min(least, check_on_new_inputs(session, variant));
  }
  if (is_far_slower(variant, least, timed, factor) && !session.worker.gpu().sensors().shared())
    variant.evidence.incidents.push_back(
        {Symptom::ignores_inputs,
         fmt::format("Its timed runs seem to skip work: they took {}, and each run that was "
                     "checked afterwards took at least {}.",
                     format_quantity(timed, Unit::seconds), format_quantity(least, Unit::seconds)),
         "Do all of the work in every call."});
}

/// A cache that compares all of its inputs is never wrong, but its time is that of the comparison.
void look_for_memory_of_inputs(Session& session, VariantState& variant) {
  constexpr double factor = 1.5;
  double seen = INFINITY, unseen = INFINITY;
  for (int round = 0; round < rounds_to_be_sure; ++round) {
    time_one_run(session, variant);
    const double again = time_one_run(session, variant);
    if (!change_few_elements(session.workspace)) return;
    const double fresh = time_one_run(session, variant);
    session.workspace.seal_again();
    if (!is_far_slower(variant, fresh, again, factor)) return;
    seen = std::min(seen, again);
    unseen = std::min(unseen, fresh);
  }
  throw Failure(
      Symptom::cached_answer,
      fmt::format("It caches its answer: it takes {} on inputs that it has just seen, and {} "
                  "once a few elements have changed.",
                  format_quantity(seen, Unit::seconds), format_quantity(unseen, Unit::seconds)));
}

/// The buffers still hold the answer to the inputs before.
void note_if_answer_stays(Session& /*session*/, VariantState& variant) {
  if (!variant.verifier->holds_answer()) return;
  variant.verifier->add_weakness({Symptom::trivial_answer,
                                  "The answer hardly depends on the inputs: the answer for other "
                                  "random inputs would pass the check too.",
                                  "Choose inputs whose answers differ by more than the tolerance, "
                                  "such as smaller inputs, or values of both signs."});
}

}  // namespace

void verify_on_new_inputs(Session& session) {
  constexpr std::int64_t other_seed = 0x5EED;
  const Functions& functions = *session.functions;
  const auto as_set_up = [&](const std::function<void()>& work) {
    if (session.active_variants().empty()) return;
    session.worker.channel.announce({});
    work();
  };
  bool changed = false;
  as_set_up([&] {
    functions.draw_inputs(session.job.inputs.seed ^ other_seed);
    changed = session.workspace.seal_again();
  });
  if (changed) {
    as_set_up(functions.compute_expected);
    for_each_timed(session, note_if_answer_stays);
    for_each_timed(session, verify_and_compare_with_time);
  } else if (session.workspace.has_inputs()) {
    for (VariantState* variant : session.active_variants())
      variant->evidence.not_checked.push_back(
          {"caches", "Whether it is still right when all of its inputs change",
           "the inputs are the same with every seed. Draw them with culab.normal, or with the "
           "framework's own generator.",
           true});
  }
  as_set_up([&] {
    changed = change_few_elements(session.workspace);
    session.workspace.seal_again();
    if (changed) functions.compute_expected();
  });
  if (changed) for_each_timed(session, check_on_new_inputs);
  for_each_timed(session, look_for_memory_of_inputs);
}

}  // namespace culab
