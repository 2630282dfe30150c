// A YAML document as a tree of text. Types come later, from what each setting must be, so YAML's
// guesses (no is false, 010 is 8) never apply.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "config/mistakes.hpp"

namespace culab::config {

constexpr std::size_t most_file_bytes = std::size_t{256} << 10;

struct Node;
using NodePointer = std::shared_ptr<const Node>;

struct Entry {
  std::string name;
  int line = 0;
  NodePointer value;
};

struct Node {
  enum Kind : std::uint8_t { empty, scalar, list, map };

  Kind kind = empty;
  int line = 0;
  int column = 0;
  bool flow = false;    // Written in brackets or braces.
  bool quoted = false;  // A scalar in quotes, or a block of text.
  bool anchored = false;
  bool aliased = false;  // Its anchor is used.
  std::string text;
  std::vector<NodePointer> items;
  std::vector<Entry> entries;  // With merges applied.

  // With aliases expanded:
  std::size_t weight = 0;
  std::size_t depth = 1;
};

/// Mistakes that leave a usable tree are collected; the others are thrown as a Mistake.
NodePointer load_yaml(const std::string& bytes, Mistakes& mistakes);

/// The value of a flag such as --set. All its lines are 0.
NodePointer load_argument(const std::string& text, Mistakes& mistakes);

/// The same document in UTF-8, with aliases expanded and without comments.
std::string emit_yaml(const Node& root);

}  // namespace culab::config
