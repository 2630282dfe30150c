// What a plugin can call: the functions behind culab_host in the C interface.

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "worker/exported.hpp"
#include "worker/steps.hpp"

namespace culab {
namespace {

constexpr std::size_t most_reported_bytes = std::size_t{1} << 20;

[[noreturn]] void undeclared(std::string_view kind, const char* name) {
  throw Failure(
      Symptom::gave_up,
      fmt::format("The plugin uses the {} '{}', which it does not list in CULAB_EXPERIMENT.", kind,
                  text_of(name)));
}

const Param& read_param(Session& session, const char* name) {
  const Param* param = find_named(session.job.params, printable(text_of(name)));
  if (param == nullptr) undeclared("parameter", name);
  session.note_read(param->name);
  return *param;
}

template <class T>
void get_param(Session& session, const char* name, T* value) {
  const Param& param = read_param(session, name);
  std::visit(
      [&](const auto& held) {
        if constexpr (requires { held.size(); }) {
          const Strings& choices =
              find_named(session.worker.library.info.params, param.name)->choices;
          *value = static_cast<T>(std::ranges::find(choices, held) - choices.begin());
        } else {
          *value = static_cast<T>(held);
        }
      },
      param.value);
}

void get_text(Session& session, const char* name, const char** value) {
  *value = std::get<std::string>(read_param(session, name).value).c_str();
}

void load(Session& session, const char* name, culab_array* given) {
  const culab_array spec = widen(given);
  require_known(spec.element_kind <= CULAB_FP8_E5M2 && spec.element_size > 0);
  const ArrayData& array = session.loaded =
      load_array(session.job, read_param(session, name), spec);
  given->values = array.bytes.data();
  given->count = array.bytes.size() / spec.element_size;
  given->shape = array.shape.data();
  given->dimensions = array.shape.size();
}

int wants(void* context, const char* given) noexcept {
  const std::string name = printable(text_of(given));
  const auto named = [&](const VariantState* variant) { return variant->name() == name; };
  return std::ranges::any_of(static_cast<Session*>(context)->active_variants(), named) ? 1 : 0;
}

void require_set_up(const Session& session) {
  if (!session.executed) return;
  throw Failure(Symptom::gave_up,
                "The plugin must make its buffers and expectations first, then call measure or "
                "observe once.");
}

void allocate_buffer(Session& session, culab_buffer* given) {
  require_set_up(session);
  const culab_buffer spec = widen(given);
  require_known(spec.role <= CULAB_DEVICE_REFERENCE && spec.memory <= CULAB_PAGEABLE_MEMORY &&
                spec.element_kind <= CULAB_FP8_E5M2);
  const auto id = add_buffer(session, spec);
  if (!id) return;
  const Buffer& buffer = session.workspace.buffers[*id];
  const bool is_unused = spec.role == CULAB_DEVICE_REFERENCE && is_unchecked(session.job.mode);
  given->id = *id;
  given->host = buffer.region(Side::host).data();
  given->device =
      session.runs_on(Side::device) && !is_unused ? buffer.region(Side::device).data() : nullptr;
}

void upload(Session& session, std::uint64_t id) {
  change_values(session, session.workspace.buffers.at(id));
  Buffer& buffer = session.workspace.buffers.at(id);
  if (session.runs_on(Side::host) || !buffer.region(Side::device).on_device())
    buffer.keep_on_host();
  session.for_side(Side::device, [&] { buffer.keep_on_device(); });
}

void expect(Session& session, const culab_expectation* from_plugin) {
  require_set_up(session);
  const culab_expectation given = widen(from_plugin);
  require_known(given.from <= CULAB_FROM_VARIANT);
  if (is_unchecked(session.job.mode)) return;

  Expected& expected = session.workspace.expect(given);
  if (given.constant != 0 || given.from == CULAB_FROM_VARIANT) {
    const Buffer& buffer = session.workspace.buffers[given.buffer];
    if (buffer.spec().role == CULAB_OUTPUT) count_buffer(session, buffer.spec());
  }
  if (given.from == CULAB_FROM_VARIANT) {
    if (find_named(session.worker.library.info.variants, expected.variant) == nullptr)
      undeclared("variant", given.variant);
    return session.add_helper(expected.variant);
  }
  session.for_side(Side::device, [&] {
    if (given.from == CULAB_FROM_BUFFER) synchronize();
    if (expected.has_values() &&
        session.workspace.buffers[given.buffer].region(Side::device).on_device())
      expected.values(true);
  });
}

bool device_variant_under_way(const Session& session) {
  if (session.current == nullptr) {
    throw Failure(Symptom::gave_up,
                  "The plugin asked for a variant's output outside a variant or a check. Call read "
                  "and printed_lines only inside those.");
  }
  return session.current->side == Side::device;
}

void download(Session& session, std::uint64_t id) {
  const bool device = device_variant_under_way(session);
  if (session.current->verifier) session.current->verifier->note_read(id);
  if (!device) return;
  synchronize();
  session.workspace.buffers.at(id).download();
}

void printed_lines(Session& session, std::uint64_t* count) {
  if (device_variant_under_way(session)) synchronize();
  *count = session.worker.channel.announce({session.current->name(), !session.later_run});
}

void execute_bodies(Session& session, const culab_body* const* bodies, std::uint64_t count) {
  require_set_up(session);
  session.executed = true;
  session.loaded = {};
  for (const culab_body* body : std::span(bodies, count)) {
    const std::string name = printable(text_of(body->variant));
    if (find_named(session.worker.library.info.variants, name) == nullptr)
      undeclared("variant", body->variant);
    require_known(widen(body).arithmetic <= CULAB_TENSOR_TF32);
    for (VariantState* variant : session.active_variants()) {
      if (variant->name() == name) variant->body = widen(body);
    }
  }
  execute(session);
}

void launch(Session& session, const culab_launch* from_plugin) {
  const culab_launch given = widen(from_plugin);
  const auto words_of = [](const culab_kernel* kernel) {
    return std::tuple(text_of(kernel->file), text_of(kernel->expression), text_of(kernel->macros));
  };
  const culab_plugin& plugin = session.worker.library.entry;
  const std::span declared(plugin.kernels, plugin.kernel_count);
  const auto found = std::ranges::find(declared, words_of(given.kernel), words_of);
  if (found == declared.end()) undeclared("kernel", given.kernel->expression);

  const BuiltKernel& kernel = session.job.kernels.at(found - declared.begin());
  for (const std::string& name : kernel.params) session.note_read(name);
  session.worker.gpu();
  session.worker.modules.launch(kernel, given);
}

std::size_t size_of(const Strings& texts) {
  return join(texts, "").size() + texts.size() * sizeof(std::size_t);
}

/// Applies `add` to the rows that what the plugin reports now belongs to.
void record(Session& session, std::size_t bytes, const std::function<void(Evidence&)>& add) {
  if (session.later_run) return;
  for (VariantState* variant : session.concerned_variants()) {
    variant->reported_bytes += bytes;
    if (variant->reported_bytes > most_reported_bytes) {
      throw Failure(
          Symptom::gave_up,
          "The plugin reported more than the limit of 1 MiB of notes, tables and series.");
    }
    add(variant->evidence);
  }
}

void add_metric(Session& session, const char* given, double value) {
  const std::string name = printable(text_of(given));
  if (find_named(session.worker.library.info.metrics, name) == nullptr) undeclared("metric", given);
  record(session, 0, [&](Evidence& row) { row.metrics[name] = value; });
}

void add_note(Session& session, const char* text) {
  const std::string note = text_of(text);
  record(session, size_of({note}), [&](Evidence& row) { row.notes.push_back(note); });
}

void add_table(Session& session, const culab_table* from_plugin) {
  const culab_table given = widen(from_plugin);
  Table table{text_of(given.title), {}};
  for (std::size_t i = 0; i < given.cell_count && given.columns > 0; ++i) {
    if (i % given.columns == 0) table.rows.emplace_back();
    table.rows.back().push_back(text_of(given.cells[i]));
  }
  std::size_t bytes = size_of({table.title});
  for (const Strings& row : table.rows) bytes += size_of(row);
  record(session, bytes, [&](Evidence& row) { row.tables.push_back(table); });
}

void add_series(Session& session, const culab_series* from_plugin) {
  const culab_series given = widen(from_plugin);
  const Series series{
      text_of(given.title), text_of(given.x_label),           text_of(given.y_label),
      text_of(given.name),  {given.x, given.x + given.count}, {given.y, given.y + given.count}};
  const std::size_t bytes = size_of({series.title, series.x_label, series.y_label, series.name}) +
                            2 * sizeof(double) * given.count;
  record(session, bytes, [&](Evidence& row) { row.series.push_back(series); });
}

void fail(void* context, std::uint32_t how, std::int32_t cuda_error, const char* message) noexcept {
  const Symptom symptom = how == CULAB_WRONG     ? Symptom::failed_check
                          : how == CULAB_SKIPPED ? Symptom::cannot_run
                                                 : Symptom::gave_up;
  static_cast<Session*>(context)->fail(
      {symptom, text_of(message), static_cast<cudaError_t>(cuda_error)});
}

}  // namespace

void run_job(WorkerState& worker, const Job& job) {
  if (job.mode == Mode::explain) prepare_to_explain(worker, job);
  Session session(worker, job);
  const culab_host host{.size = sizeof host,
                        .context = &session,
                        .integer = exported<get_param<std::int64_t>>,
                        .real = exported<get_param<double>>,
                        .wants = wants,
                        .allocate = exported<allocate_buffer>,
                        .upload = exported<upload>,
                        .download = exported<download>,
                        .expect = exported<expect>,
                        .execute = exported<execute_bodies>,
                        .metric = exported<add_metric>,
                        .note = exported<add_note>,
                        .table = exported<add_table>,
                        .series = exported<add_series>,
                        .printed_lines = exported<printed_lines>,
                        .fail = fail,
                        .launch = exported<launch>,
                        .text = exported<get_text>,
                        .load = exported<load>,
                        .seed = static_cast<std::uint64_t>(job.inputs.seed)};
  while (!session.active_variants().empty()) {
    worker.channel.announce({});
    worker.library.entry.run(&host);
    if (!session.must_set_up_again) break;
    session.begin_again();
  }
  session.finish();
}

}  // namespace culab
