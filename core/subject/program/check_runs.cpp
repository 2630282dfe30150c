#include "subject/program/check_runs.hpp"

#include <fmt/format.h>

#include "fence/kept_run.hpp"
#include "fence/overlay.hpp"
#include "subject/program/outputs/collect.hpp"

namespace culab {
namespace {

constexpr const char* how_to_declare =
    "If it does no harm to run the program several times, add --safe-to-rerun, or "
    "'safe_to_rerun: true' in a config.";

}  // namespace

std::string why_no_check_runs(const Program& program) {
  if (program.safe_to_rerun || fence::why_no_fence().empty()) return "";
  return fmt::format(
      "these checks need extra runs of the program, and this machine does not let culab keep those "
      "from changing your files ({}). {}",
      fence::why_no_fence(), how_to_declare);
}

std::string explain_refusal_of(std::string_view run, const std::string& tried) {
  return fmt::format("{} tried to {}. {}", run, tried, how_to_declare);
}

CheckRun CheckRuns::run(std::string_view purpose, os::Command command, double limit,
                        Listeners listeners, const Strings& shared) {
  task_.show(fmt::format("check run ({})", purpose));
  fence::Order order{std::move(command), fence::Mode::unfenced, false, {}, shared};
  std::optional<os::TemporaryFolder> layer;
  if (!task_.program.safe_to_rerun) {
    layer.emplace();
    if (!earlier_.empty()) fence::Overlay::copy(earlier_, layer->path());
    order.mode = fence::Mode::fenced;
    order.layer = layer->path();
  }
  OutputCollector collector;
  listen_too(listeners.out,
             [&](std::string_view text) { collector.add_printed(standard_output, text); });
  listen_too(listeners.err,
             [&](std::string_view text) { collector.add_printed(standard_error, text); });
  const Watched watched = watch({order, false, limit, listeners}, input_);
  if (input_.bait_was_taken()) throw NeedsInput();
  if (!watched.refused.empty())
    throw ChecksStopped(explain_refusal_of(
        "culab stopped an extra run that it made for checking, since the program",
        watched.refused));
  if (watched.timed_out || watched.cut_short) return {watched};
  collector.outputs[exit_status] = describe(watched.exit);
  if (layer) collector.add_files(fence::Overlay::files_in(layer->path()), order.command.folder);
  return {watched, std::make_shared<Outputs>(std::move(collector.outputs))};
}

}  // namespace culab
