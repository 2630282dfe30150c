// The calls with which Python sets a case up: its buffers, their values, and what they should hold.

#include <fmt/format.h>

#include <culab/elements.cuh>
#include <culab/random.cuh>

#include "python/bridge.hpp"
#include "worker/steps.hpp"

namespace culab::python {
namespace {

culab_buffer spec_of(const PythonType& type, std::uint64_t count) {
  return {
      .count = count, .element_size = type.bytes, .element_kind = type.kind, .lanes = type.lanes};
}

/// Past the fourth from the end, extents are joined with the first.
void set_shape(culab_buffer& spec, std::span<const std::uint64_t> shape) {
  std::uint64_t product = 1;
  for (const std::uint64_t extent : shape) product *= extent;
  if (shape.size() < 2 || product != spec.count || product == 0) return;
  const auto last = shape.last(std::min<std::size_t>(shape.size(), CULAB_MOST_DIMENSIONS));
  std::ranges::copy(last, spec.shape);
  for (const std::uint64_t extent : shape.first(shape.size() - last.size()))
    spec.shape[0] *= extent;
}

Scalars scalars_in(const PythonArray& array, const Buffer& like) {
  const Scalar type = scalar_of(spec_of(array.type, 0));
  return {array.data, like.spec().count * array.type.bytes / type.bytes, type, array.on_device};
}

void copy_into(const Region& region, const PythonArray& values, const Buffer& buffer) {
  if (values.on_device) synchronize();
  if (values.data != region.data() && buffer.bytes() > 0)
    copy_bytes(region.data(), values.data, buffer.bytes(), region.on_device() || values.on_device);
}

/// Of an input whose values are in the region of that side. The host gets a copy only if it has a
/// use for one, since that takes seconds for the gigabytes of some problems.
void take_values(Session& session, Buffer& buffer, Side side) {
  const Job& job = session.job;
  const bool is_changed = job.made_up || job.nudge || job.inputs.buffer == buffer.name();
  const bool wants_host =
      current().wants_host ||
      (session.executed ? buffer.has_host_values() : is_changed || session.runs_on(Side::host));
  if (buffer.region(side).on_device()) {
    if (!wants_host) return buffer.keep_device_values();
    buffer.download();
  }
  change_values(session, buffer);
  buffer.keep_on_host();
  buffer.keep_on_device();
}

Tolerance usual_tolerance(Scalar type) {
  switch (type.kind) {
    case Scalar::f64: return tolerance_for<double>();
    case Scalar::f32: return tolerance_for<float>();
    case Scalar::f16: return tolerance_for<__half>();
    case Scalar::bf16: return tolerance_for<__nv_bfloat16>();
    case Scalar::e4m3: return tolerance_for<__nv_fp8_e4m3>();
    case Scalar::e5m2: return tolerance_for<__nv_fp8_e5m2>();
    default: return {};
  }
}

}  // namespace
}  // namespace culab::python

using namespace culab;
using namespace culab::python;

int culab_start(bool wants_gpu, bool wants_host, void** stream) {
  return for_python([&](Session& session) {
    current().wants_host = wants_host;
    if (wants_gpu) session.add_helper("");
    session.must_set_up_again = false;  // Nothing has been set up yet.
    *stream = session.runs_on(Side::device) ? session.worker.gpu().stream() : nullptr;
  });
}

int culab_add_buffer(PythonBuffer* buffer) {
  return for_python([&](Session& session) {
    constexpr std::uint64_t large = 16 << 20;
    culab_buffer spec = spec_of(buffer->type, buffer->count);
    spec.name = buffer->name;
    spec.role = buffer->role;
    spec.drawn = buffer->drawn ? 1 : 0;
    spec.least = buffer->least;
    spec.most = buffer->most;
    set_shape(spec, {buffer->shape, buffer->dimensions});
    if (spec.role == CULAB_OUTPUT) count_buffer(session, spec);
    if (spec.count * spec.element_size >= large) tensor_pool().trim();
    const auto id = add_buffer(session, spec);
    if (!id) return;
    Buffer& added = session.workspace.buffers[*id];
    added.is_weight = buffer->weight;
    added.may_be_strided = buffer->may_be_strided;
    if (is_probe(session.job.mode)) session.glimpse.buffers.back().weight = buffer->weight;
    buffer->id = *id;
    buffer->host = added.region(Side::host).data();
    buffer->device = added.region(Side::device).data();
  });
}

int culab_foresee(std::uint64_t count) {
  return for_python([&](Session& session) {
    count_buffer(session, {.role = CULAB_INPUT, .count = count, .element_size = 1});
  });
}

int culab_draw(std::uint64_t buffer, bool normal, double first, double second, std::int64_t seed) {
  return for_python([&](Session& session) {
    Buffer& input = session.workspace.buffers.at(buffer);
    draw(scalars_of(input, Side::device),
         {normal, first, second, input.spec().least, input.spec().most},
         detail::seed_for(input.name().c_str(), seed));
    take_values(session, input, Side::device);
  });
}

int culab_fill(std::uint64_t buffer, const PythonArray* values) {
  return for_python([&](Session& session) {
    Buffer& input = session.workspace.buffers.at(buffer);
    copy_into(input.region(Side::device), *values, input);
    take_values(session, input, Side::device);
  });
}

int culab_seal() {
  return for_python([&](Session& session) {
    for (const Side side : {Side::device, Side::host}) {
      if (!session.executed) session.workspace.seal_inputs(side);
      session.workspace.restore_in_place(side);
    }
    // A framework with streams of its own would not wait for those copies.
    if (session.worker.has_gpu()) synchronize();
  });
}

int culab_expect(std::uint64_t buffer, const PythonArray* values, double relative,
                 double absolute) {
  return for_python([&](Session& session) {
    const Buffer& output = session.workspace.buffers.at(buffer);
    if (values->on_device) synchronize();
    if (const auto damage = session.workspace.find_damage())
      throw Failure(Symptom::gave_up,
                    fmt::format("The reference is at fault. {} An input that is meant to change "
                                "must be wrapped in culab.in_place.",
                                damage->what()));
    auto& all = session.workspace.expected;
    if (!session.executed) {
      const Tolerance tolerance =
          relative < 0 ? usual_tolerance(scalar_of(output.spec())) : Tolerance{absolute, relative};
      all.erase(buffer);
      // In a probe, a NaN means that its size or its values make no sense for the problem.
      Expected& expected =
          all.try_emplace(buffer, culab_expectation{.absolute = tolerance.abs,
                                                    .relative = tolerance.rel,
                                                    .typical = tolerance.typical,
                                                    .nan = is_probe(session.job.mode) ? 0U : 1U})
              .first->second;
      if (session.job.usual_tolerances.contains(output.name()))
        expected.widen_to(session.job.usual_tolerances.at(output.name()));
    }
    const Scalars given = scalars_in(*values, output);
    if (given.bytes() >= std::size_t{1} << 30) tensor_pool().trim();
    all.at(buffer).copy(given);
  });
}

int culab_calibrate(std::uint64_t buffer, const PythonArray* honest, bool may_widen, bool* agrees) {
  return for_python([&](Session& session) {
    if (honest->on_device) synchronize();
    *agrees = session.workspace.expected.at(buffer).calibrate(
        scalars_in(*honest, session.workspace.buffers.at(buffer)), may_widen);
  });
}

int culab_store(std::uint64_t buffer, const PythonArray* values) {
  return for_python([&](Session& session) {
    const Buffer& output = session.workspace.buffers.at(buffer);
    copy_into(output.region(session.current->side), *values, output);
  });
}
