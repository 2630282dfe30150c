// The worker's loop, with Python as its plugin, and the calls that Python makes within a variant.

#include <malloc.h>
#include <sys/prctl.h>

#include <cfenv>
#include <csignal>
#include <utility>

#include "model/json.hpp"
#include "python/bridge.hpp"
#include "worker/steps.hpp"

namespace culab::python {
namespace {

Channel& channel() {
  static Channel opened;
  return opened;
}

void run_python_case(const culab_host* host) {
  Session& session = *static_cast<Session*>(host->context);
  current().session = &session;
  current().callbacks.run_case(to_json_line(session.job).c_str());
  tensor_pool().trim();
}

int index_of(const VariantState& variant) {
  const std::vector<VariantInfo>& all = current().session->worker.library.info.variants;
  return static_cast<int>(find_named(all, variant.name()) - all.data());
}

Functions functions_of(Session& session, const char* reference) {
  const PythonCallbacks& python = current().callbacks;
  const auto prepare = [&](const VariantState& variant, Poison poison) {
    python.prepare(index_of(variant));
    session.throw_reported();
    if (variant.side == Side::device) {
      tensor_pool().poison(byte_of(poison));
    } else if (variant.verifier->checked_runs() == 0) {  // Later ones may be timed.
      current().host_poison = poison;
    }
  };
  const auto collect = [&](const VariantState& variant) {
    if (const auto overrun = tensor_pool().find_overrun()) throw *overrun;
    python.collect(index_of(variant));
    session.throw_reported();
  };
  return {reference, prepare, collect, python.draw_inputs, python.compute_expected};
}

/// Has malloc fill each new block, and so each tensor on the host.
void poison_new_blocks(Poison poison) {
  constexpr int enabled =
      0x100;  // glibc takes 0 for off, and fills with the low byte's complement.
  ::mallopt(M_PERTURB, enabled | (0xFF - byte_of(poison)));
}

void call_function(void* index, void* stream) {
  tensor_pool().begin_run();
  const std::optional<Poison> poison = std::exchange(current().host_poison, std::nullopt);
  if (poison) poison_new_blocks(*poison);
  current().callbacks.call(*static_cast<int*>(index), stream);
  if (poison) ::mallopt(M_PERTURB, 0);
}

void call_work(Session& session, const std::function<void(Session&)>* work) {
  (*work)(session);
}

}  // namespace

Current& current() {
  static Current state;
  return state;
}

/// A process serves either unchecked jobs or checked ones. What a file allocates as it is imported
/// comes before any, so a tool has to be told by its environment. It is never destroyed, since
/// tensors outlive it.
TensorPool& tensor_pool() {
  static auto* const pool = new TensorPool(os::environment("CULAB_UNGUARDED").empty());
  return *pool;
}

int for_python(const std::function<void(Session&)>& work) noexcept {
  Session& session = *current().session;
  return exported<call_work>(&session, &work);
}

}  // namespace culab::python

using namespace culab;
using namespace culab::python;

void culab_open() {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  channel();
}

void culab_describe(const char* description) {
  channel().send(from_json_text<Message>(description));
}

void culab_serve(const char* description, const PythonCallbacks* callbacks) {
  current().callbacks = *callbacks;
  WorkerState worker(
      channel(), {{.run = run_python_case}, from_json_text<Message>(description).plugin.value()});
  while (const auto job = channel().next_job()) run_job(worker, *job);
}

int culab_execute(const char* reference, double bytes, double flops) {
  return for_python([&](Session& session) {
    if (const auto overrun = tensor_pool().find_overrun())
      throw overrun->reworded(std::string("This was in the reference. ") + overrun->what());
    std::deque<int> indices;
    for (VariantState* variant : session.active_variants()) {
      if (variant->helper) continue;
      variant->body = {.timed = 1,
                       .data = &indices.emplace_back(index_of(*variant)),
                       .run = call_function,
                       .bytes = bytes,
                       .flops = flops};
    }
    // Python may read any of them at any time, so each trial of a search sets its case up anew.
    for (const Param& param : session.job.params) session.note_read(param.name);
    session.functions = functions_of(session, reference);
    session.executed = true;
    std::feclearexcept(FE_INVALID);
    execute(session);
  });
}

int culab_note_gap(const char* check, const char* what, const char* why) {
  return for_python([&](Session& session) {
    for (VariantState* variant : session.concerned_variants()) {
      if (variant->side == Side::device || session.current != nullptr)
        add_evidence(variant->evidence, {.not_checked = {{check, what, why, true}}});
    }
  });
}

int culab_argument_size(std::uint32_t kernel, std::uint32_t index, std::uint64_t* bytes) {
  return for_python([&](Session& session) {
    const auto sizes = session.worker.modules.argument_sizes(session.job.kernels.at(kernel));
    if (sizes && index < sizes->size()) *bytes = (*sizes)[index];
  });
}

int culab_launch_kernel(const PythonLaunch* launch) {
  return for_python([&](Session& session) {
    culab_launch request{.argument_count = launch->argument_count,
                         .shared_bytes = launch->shared_bytes,
                         .stream = session.worker.gpu().stream(),
                         .arguments = launch->arguments,
                         .argument_sizes = launch->argument_sizes};
    std::ranges::copy(launch->grid, request.grid);
    std::ranges::copy(launch->block, request.block);
    session.worker.modules.launch(session.job.kernels.at(launch->kernel), request);
  });
}

void culab_fail(const char* symptom, const char* text, const char* advice, const char* file,
                int line, const char* source) {
  Failure failure(from_name<Symptom>(symptom).value_or(Symptom::gave_up), text);
  failure.advice = advice;
  failure.place = quote_from(split(source, '\n'), file, line);
  current().session->fail(failure);
}

void* culab_allocate(std::size_t bytes, cudaStream_t stream) {
  try {
    return tensor_pool().take(bytes, stream);
  } catch (const Failure&) {
    return nullptr;
  }
}

void* culab_torch_allocate(std::size_t bytes, int /*device*/, cudaStream_t stream) {
  return bytes > 0 ? tensor_pool().take(bytes, stream) : nullptr;
}

void culab_free(void* data) {
  tensor_pool().give_back(data);
}

void culab_share(void* data, cudaStream_t /*stream*/) {
  tensor_pool().share(data);
}
