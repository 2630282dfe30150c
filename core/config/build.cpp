#include "config/build.hpp"

namespace culab::config {

Section build_section(const Node& node, Mistakes& mistakes) {
  return {node, "'build'", {"flags", "libraries", "defines", "sources"}, mistakes};
}

Strings read_words(const Section& build, const char* key) {
  Strings words;
  build.read(key, [&](const Node& list) {
    if (list.kind == Node::scalar) words = split(list.text, ' ');
    for (const NodePointer& item : list.items) words.push_back(read_text(*item, key));
    if (list.kind == Node::map) read_text(list, key);
  });
  std::erase(words, "");
  return words;
}

}  // namespace culab::config
