#include "subject/program/check_runs.hpp"

#include <fmt/format.h>

#include "base/digest.hpp"
#include "fence/kept_run.hpp"
#include "fence/overlay.hpp"

namespace culab {
namespace {

constexpr std::uintmax_t most_compared_bytes = std::uintmax_t{64} << 20;

constexpr const char* how_to_declare =
    "If it does no harm to run the program several times, add --safe-to-rerun, or "
    "'safe_to_rerun: true' in a config.";

}  // namespace

std::string why_no_check_runs(const Program& program) {
  if (program.safe_to_rerun || fence::why_no_fence().empty()) return "";
  return fmt::format(
      "they need more runs, and this machine does not let culab keep those from changing your "
      "files ({}). {}",
      fence::why_no_fence(), how_to_declare);
}

std::string explain_refusal_of(std::string_view run, const std::string& tried) {
  return fmt::format("{} tried to {}. {}", run, tried, how_to_declare);
}

Strings CheckRun::written_files() const {
  Strings lines;
  if (!layer) return lines;
  const os::Path files = fence::Overlay::files_in(layer->path());
  using std::filesystem::directory_options;
  for (const auto& file : std::filesystem::recursive_directory_iterator(
           files, directory_options::skip_permission_denied)) {
    if (file.is_symlink() || !file.is_regular_file() || file.file_size() > most_compared_bytes)
      continue;
    permissions(file, std::filesystem::perms::owner_read, std::filesystem::perm_options::add);
    lines.push_back(file.path().lexically_relative(files).string() + " " + digest_file(file));
  }
  return lines;
}

CheckRun CheckRuns::run(std::string_view purpose, os::Command command, double limit,
                        const Listeners& listeners, const Strings& shared) {
  task_.show(fmt::format("check run ({})", purpose));
  fence::Order order{std::move(command), fence::Mode::unfenced, false, {}, shared};
  std::shared_ptr<const os::TemporaryFolder> layer;
  if (!task_.program.safe_to_rerun) {
    layer = std::make_shared<os::TemporaryFolder>();
    if (!earlier_.empty()) fence::Overlay::copy(earlier_, layer->path());
    order.mode = fence::Mode::fenced;
    order.layer = layer->path();
  }
  const Watched watched = watch({order, false, limit, listeners}, input_);
  if (input_.bait_was_taken()) throw NeedsInput();
  if (!watched.refused.empty())
    throw ChecksStopped(explain_refusal_of("a check run was stopped, since it", watched.refused));
  return {watched, layer};
}

}  // namespace culab
