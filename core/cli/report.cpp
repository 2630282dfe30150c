#include "base/error.hpp"
#include "cli/publish.hpp"
#include "cli/terminal.hpp"
#include "config/node.hpp"
#include "config/stored.hpp"
#include "judge/judge.hpp"
#include "store/journal.hpp"
#include "store/privacy.hpp"

namespace culab::cli {
namespace {

void reword(Run& run, const std::string& file) {
  config::Source source{.file = file};
  try {
    source.bytes = os::read_file(file, config::most_file_bytes);
  } catch (const std::system_error& error) {
    throw UsageError(std::string("--config: ") + error.what());
  }
  source.bytes = Privacy(source.bytes, {}).hidden_config(source.bytes);  // As the run's own was.
  config::take_wording_from(source, run);
}

}  // namespace

ExitCode report(const Options& options) {
  const os::Path source = options.target;
  Run run = load_results(source);
  if (!options.config.empty()) reword(run, options.config);
  judge(run);

  const os::Path beside = is_directory(source)       ? source
                          : source.has_parent_path() ? source.parent_path()
                                                     : ".";
  const os::Path folder = options.out.empty() ? beside : os::Path(options.out);
  std::error_code absent;
  const bool in_place = equivalent(source, folder, absent) ||
                        equivalent(source, own_file(folder, results_file), absent) ||
                        equivalent(source, folder / journal_file, absent);
  const os::Descriptor lock =
      in_place ? claim_folder(folder, Reuse::force) : claim_report_folder(folder, options.force);
  if (!in_place) run.source.clear();
  write_report(folder, render_report(run));
  say_where_report_is(folder);
  return success;
}

}  // namespace culab::cli
