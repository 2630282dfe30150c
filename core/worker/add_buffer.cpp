// Decides where a new buffer of a case needs memory, and whom to skip if there is too little.

#include <fmt/format.h>

#include "worker/steps.hpp"

namespace culab {

std::optional<std::uint64_t> add_buffer(Session& session, culab_buffer spec) {
  spec.id = session.workspace.buffers.size();
  if (spec.element_size == 0 || spec.count > (std::uint64_t{1} << 62) / spec.element_size) {
    throw Failure(Symptom::cannot_run,
                  fmt::format("Not enough memory for {} elements in any machine. Look for a size "
                              "that is negative or has overflowed.",
                              spec.count));
  }
  if (spec.role == CULAB_INPUT || spec.role == CULAB_IN_PLACE) count_buffer(session, spec);
  // Before the plugin computes them, which may take long.
  if (spec.role >= CULAB_REFERENCE && spec.count > 1) count_buffer(session, spec);
  const std::size_t bytes = spec.count * spec.element_size;
  const bool reference = spec.role == CULAB_REFERENCE;
  const bool in_device_memory = spec.memory == CULAB_DEVICE_MEMORY && !reference;

  const bool computed = spec.role == CULAB_DEVICE_REFERENCE, bare = is_unchecked(session.job.mode);
  if (computed && !bare) session.add_helper("");
  if (session.must_set_up_again) return std::nullopt;

  // What the GPU writes in its own memory costs the host nothing, unless a host variant needs it.
  if ((spec.role == CULAB_OUTPUT || computed) && in_device_memory) {
    session.for_side(Side::host, [&] { session.reserve_host_memory(bytes); });
  } else {
    session.reserve_host_memory(spec.role == CULAB_IN_PLACE ? 2 * bytes : bytes);
  }
  if (session.active_variants().empty()) return std::nullopt;

  const bool pinned = spec.memory == CULAB_PINNED_MEMORY && session.runs_on(Side::device);
  Buffer& buffer = session.workspace.buffers.emplace_back(
      spec, pinned ? Place::pinned : Place::host, !bare && !reference,
      session.job.inputs.misaligned && spec.role < CULAB_REFERENCE);
  const bool wanted = !(computed && bare);  // Nothing is compared in a bare run.
  if (in_device_memory && wanted) {
    session.for_side(Side::device, [&] {
      buffer.place_on_device();
      if (computed) buffer.region(Side::device).fill(byte_of(Poison::nan));
    });
  }
  return spec.id;
}

}  // namespace culab
