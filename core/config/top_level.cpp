// The outermost mapping of a config.

#include <fmt/format.h>

#include "config/keys.hpp"

namespace culab::config {

Node load_top_level(const std::string& bytes, Mistakes& mistakes) {
  Node root = *load_yaml(bytes, mistakes);
  std::erase_if(root.entries, [&](const Entry& entry) {
    if (entry.name.starts_with("x-")) return true;
    const bool is_alias = entry.value->line < entry.line;
    if (has(top_keys, entry.name) || !entry.value->anchored || is_alias) return false;
    if (!entry.value->aliased)
      mistakes.add(entry.line,
                   fmt::format("'{0}' is not a key of a config, and no alias uses its anchor; "
                               "indent it under its experiment, or name it 'x-{0}'",
                               entry.name));
    return true;
  });
  return root;
}

}  // namespace culab::config
