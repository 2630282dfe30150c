#include "store/merge.hpp"

#include "cli/publish.hpp"
#include "store/journal.hpp"

namespace culab::cli {

ExitCode merge(const Options& options) {
  std::vector<Part> parts;
  for (const std::string& input : options.inputs) parts.push_back({input, load_latest(input)});
  Run merged = culab::merge(std::move(parts));

  const os::Descriptor lock =
      claim_folder(options.out, options.force ? Reuse::force : Reuse::refuse);
  publish(merged, options.out);
  remove(os::Path(options.out) / journal_file);  // Of a run that --force has replaced.
  const ExitCode code = summarise(merged, options.out, options.strict);
  return merged.partial ? failure : code;
}

}  // namespace culab::cli
