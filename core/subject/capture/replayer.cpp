#include "subject/capture/replayer.hpp"

#include <fmt/format.h>

#include <mutex>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "base/system.hpp"
#include "space/constraints.hpp"
#include "subject/plugin/parts.hpp"

namespace culab {
namespace {

/// Gives the plugin an order in place of the case's parameters.
class ReplayExecutor : public Executor {
 public:
  ReplayExecutor(const Replay& replay, Station& station)
      : replay_(replay), worker_(worker_executor(replay.plugin, no_kernels_, station)) {}

  void prepare(const std::vector<Params>& sets,
               const std::function<void(std::size_t)>& ready) override {
    os::on_all_cores(sets.size(), [&](std::size_t index) {
      edit_for(sets[index]);
      ready(index);
    });
  }

  Attempt attempt(const Job& job) override;
  void start_afresh() override { worker_->start_afresh(); }

 private:
  struct Edit {
    std::string code;
    std::string failure;  // The compiler's words.
  };

  Edit edit_for(const Params& params);
  [[nodiscard]] std::optional<capture::Shape> shape_for(const Params& params) const;

  const Replay& replay_;
  KernelBuilder no_kernels_;
  std::unique_ptr<Executor> worker_;
  std::mutex mutex_;
  std::map<Strings, std::shared_future<Edit>> edits_;  // By -D flags.
};

ReplayExecutor::Edit ReplayExecutor::edit_for(const Params& params) {
  if (replay_.source.empty()) return {};
  std::unique_lock lock(mutex_);
  auto& known = edits_[definitions_for(replay_.build, params, true)];
  if (!known.valid()) {
    known = std::async(std::launch::deferred, [this, params]() -> Edit {
      try {
        return {replay_.compile_source(params).file};
      } catch (const UsageError& error) {
        return {.failure = error.what()};
      }
    });
  }
  const std::shared_future<Edit> edit = known;
  lock.unlock();
  return edit.get();
}

/// Nothing if an expression gives what no launch can have.
std::optional<capture::Shape> ReplayExecutor::shape_for(const Params& params) const {
  if (replay_.shape.empty()) return replay_.stored.launch.shape;
  Constraints expressions(replay_.shape, replay_.info);
  for (std::size_t index = 0; index < params.size(); ++index)
    expressions.set(index, params[index].value);
  const std::vector<double> values = expressions.values();
  if (!std::ranges::all_of(values, [](double value) { return value >= 0 && value <= UINT32_MAX; }))
    return std::nullopt;
  const auto at = [&](std::size_t index) { return static_cast<unsigned>(values[index]); };
  return capture::Shape{{at(0), at(1), at(2)}, {at(3), at(4), at(5)}, at(6)};
}

Attempt ReplayExecutor::attempt(const Job& job) {
  capture::ReplayOrder order = replay_.order;
  Job replayed = job;
  std::optional<Evidence> failed;
  if (has(job.variants, capture::edited_variant)) {
    const Edit edit = edit_for(job.params);
    const auto shape = shape_for(job.params);
    if (!edit.failure.empty()) {
      failed = {.variant = capture::edited_variant,
                .incidents = {{Symptom::not_compiled, "It does not compile with these values."}},
                .output = edit.failure};
    } else if (!shape) {
      failed = {capture::edited_variant,
                {{Symptom::launch_refused,
                  "With these values, an expression in 'launch' gives a size that is negative, too "
                  "large or undefined."}}};
    }
    order.edited_code = edit.code;
    order.edited_shape = shape.value_or(capture::Shape{});
  }
  if (failed) std::erase(replayed.variants, capture::edited_variant);
  replayed.params = {{capture::order_param, capture::format_order(order)}};
  Attempt attempt;
  if (!replayed.variants.empty()) {
    worker_->prepare({replayed.params}, [](std::size_t /*ready*/) {});
    attempt = worker_->attempt(replayed);
  }
  if (failed) attempt.rows.push_back(*failed);
  return attempt;
}

}  // namespace

Replay::Replay(StoredCapture capture)
    : stored(std::move(capture)),
      order{.folder = stored.folder, .captured_code = stored.folder / capture::code_file} {
  for (const capture::Block& block : stored.launch.blocks) order.types.push_back(block.type);
}

void Replay::find_plugin(Catalog& catalog) {
  plugin = catalog.find({os::installation() / "lib/culab/libculab-replay.so"}, "/");
}

Compiled Replay::compile_source(const Params& params) const {
  return compile({Product::cubin,
                  {source},
                  concat(build.flags, definitions_for(build, params, true)),
                  {},
                  build.folder,
                  build.cards});
}

std::unique_ptr<Executor> replay_executor(const Replay& replay, Station& station) {
  return std::make_unique<ReplayExecutor>(replay, station);
}

}  // namespace culab
