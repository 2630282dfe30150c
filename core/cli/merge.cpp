#include "run/merge.hpp"

#include <fmt/format.h>

#include "cli/publish.hpp"
#include "cli/terminal.hpp"
#include "run/journal.hpp"

namespace culab::cli {

ExitCode merge(const Options& options) {
  std::vector<Part> parts;
  parts.reserve(options.inputs.size());
  for (const std::string& input : options.inputs) parts.push_back({input, load_results(input)});
  Merged merged = culab::merge(std::move(parts));

  const os::Descriptor lock =
      claim_folder(options.out, options.force ? Reuse::force : Reuse::refuse);
  publish(merged.run, options.out);
  if (!merged.missing.empty())
    complain(fmt::format("These shards are missing or did not finish: {}.",
                         format_ranges(merged.missing)));
  const ExitCode code = summarise(merged.run, options.out, options.strict);
  return merged.run.partial ? failure : code;
}

}  // namespace culab::cli
