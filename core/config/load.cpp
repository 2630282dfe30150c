#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <map>
#include <sstream>
#include <utility>

#include "base/text.hpp"
#include "config/node.hpp"

namespace culab::config {
namespace {

constexpr std::size_t most_depth = 32;
constexpr std::size_t node_weight = 8, most_weight = std::size_t{2} << 20;

bool is_utf8(const std::string& text) {
  return boost::locale::conv::utf_to_utf<char>(text) == text;
}

/// In UTF-16, half of each ASCII letter is a zero byte.
bool is_wide(const std::string& bytes) {
  return contains(bytes, {"\0", 1});
}

/// Builds the tree from the parser's events, which lets it stop at a limit before the harm is done.
class Builder : public YAML::EventHandler {
 public:
  Builder(Mistakes& mistakes, bool numbered) : mistakes_(mistakes), numbered_(numbered) {}

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    // The mark of a missing value is that of whatever follows it.
    const bool after_key = !open_.empty() && open_.back().node.kind == Node::map &&
                           open_.back().node.items.size() % 2 == 1;
    if (!open_.empty() || !root)
      finish({.line = after_key ? open_.back().node.items.back()->line : line(mark)}, anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    if (!is_utf8(text))
      throw Mistake(line(mark),
                    "this is not UTF-8 or UTF-16 text (GBK or Windows-1252, perhaps); save the "
                    "file as UTF-8");
    const Node node{.kind = Node::scalar,
                    .line = line(mark),
                    .column = mark.column,
                    .quoted = tag == "!",
                    .text = text};
    finish(node, anchor);
    if (node.quoted) last_scalar_if_quoted = node;
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (!anchors_.contains(anchor))
      throw Mistake(line(mark), "this alias is inside its own anchor, so it never ends; remove it");
    anchors_.at(anchor)->aliased = true;
    attach(anchors_.at(anchor), line(mark));
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    open(Node::list, mark, anchor, style);
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    open(Node::map, mark, anchor, style);
  }

  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

  NodePointer root;
  Node last_scalar_if_quoted;

 private:
  struct Open {
    Node node;  // A map's keys and values take turns in `items` until it closes.
    YAML::anchor_t anchor;
  };

  [[nodiscard]] int line(const YAML::Mark& mark) const { return numbered_ ? mark.line + 1 : 0; }

  void open(Node::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor,
            YAML::EmitterStyle::value style) {
    check_depth(1, line(mark));
    open_.push_back(
        {{.kind = kind, .line = line(mark), .flow = style == YAML::EmitterStyle::Flow}, anchor});
  }

  void close() {
    Open closed = std::move(open_.back());
    open_.pop_back();
    if (closed.node.kind == Node::map) pair_up(closed.node);
    finish(std::move(closed.node), closed.anchor);
  }

  void finish(Node node, YAML::anchor_t anchor) {
    if (node.kind == Node::scalar) last_scalar_if_quoted = {};
    node.weight += node_weight + node.text.size();
    node.anchored = anchor != YAML::NullAnchor;
    const auto shared = std::make_shared<Node>(std::move(node));
    if (shared->anchored) anchors_[anchor] = shared;
    attach(shared, shared->line);
  }

  void attach(const NodePointer& node, int line) {
    if (open_.empty()) {
      if (root)
        throw Mistake(line,
                      "this is outside the first YAML document; check its indentation, and remove "
                      "any '---' above it");
      root = node;
      return;
    }
    check_depth(node->depth, line);
    Node& parent = open_.back().node;
    parent.items.push_back(node);
    parent.depth = std::max(parent.depth, node->depth + 1);
    parent.weight += node->weight;
    if (parent.weight > most_weight)
      throw Mistake(line,
                    "with its aliases expanded, the config passes the limit of 2 MiB; use fewer "
                    "nested aliases");
  }

  void check_depth(std::size_t more, int line) const {
    if (open_.size() + more <= most_depth) return;
    throw Mistake(line, "this is nested past the limit of {} levels; flatten it", most_depth);
  }

  void pair_up(Node& map) {
    std::map<std::string, int> lines;
    std::vector<NodePointer> merged;
    const std::vector<NodePointer> items = std::exchange(map.items, {});
    for (std::size_t i = 0; i + 1 < items.size(); i += 2) {
      const Node& key = *items[i];
      const NodePointer& value = items[i + 1];
      if (key.kind != Node::scalar) {
        mistakes_.add(key.line, "a key must be a name");
      } else if (key.text == "<<") {
        const auto& sources = value->kind == Node::list ? value->items : std::vector{value};
        merged.insert(merged.end(), sources.begin(), sources.end());
      } else if (lines.emplace(key.text, key.line).second) {
        map.entries.push_back({key.text, key.line, value});
      } else {
        mistakes_.add(key.line, fmt::format("'{}' is given twice, first on line {}; keep one",
                                            key.text, lines[key.text]));
      }
    }
    for (const NodePointer& source : merged) {
      if (source->kind != Node::map)
        mistakes_.add(source->line, "'<<' merges a mapping, as in '<<: *base'");
      for (const Entry& entry : source->entries) {
        if (lines.emplace(entry.name, entry.line).second) map.entries.push_back(entry);
      }
    }
  }

  Mistakes& mistakes_;
  bool numbered_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, std::shared_ptr<Node>> anchors_;
};

Mistake unclosed_quote(int line) {
  return {line,
          "the quote that opens here is not closed where its text ends; add the closing quote"};
}

/// An unclosed quote swallows the rest of the file. The parser says so only if no line break ends
/// the file, so this asks again with more after it: two bytes that are letters in any encoding.
bool ends_inside_quotes(const std::string& bytes) {
  try {
    YAML::Load(bytes + "zz");
    return false;
  } catch (const YAML::Exception& error) {
    return error.msg == YAML::ErrorMsg::EOF_IN_SCALAR;
  }
}

/// The parser complains a little after the true cause, and seldom names it.
Mistake mistake_from(const YAML::Exception& error, const std::string& bytes, const Node& quoted) {
  const int line = error.mark.line + 1;
  if (contains(quoted.text, ": ") && !quoted.text.ends_with('\n') && quoted.line < line)
    return unclosed_quote(quoted.line);
  if (contains(error.msg, "bad file")) return {line, "this is nested too deeply; flatten it"};

  const Strings lines = split(bytes, '\n');
  for (int number = std::min(line, static_cast<int>(lines.size())); number > 0 && number > line - 4;
       --number) {
    const std::string& text = lines[number - 1];
    if (contains(text.substr(0, text.find_first_not_of(" \t")), "\t"))
      return {number, "this line is indented with a tab; YAML needs spaces"};
    const std::string key = trimmed(text.substr(0, text.find_first_of(":#")));
    if (contains(key, "：") || contains(key, "\u3000") || contains(key, "\u00A0"))
      return {number, fmt::format("'{}' is not a key", key)};
    if (contains(text, key + ":\u00A0") || contains(text, key + ":\u3000"))
      return {number, fmt::format("'{}' needs a plain space after its colon", trimmed(text))};
  }
  const std::string shown = line > 0 && std::cmp_less_equal(line, lines.size()) && !is_wide(bytes)
                                ? " in '" + trimmed(lines[line - 1]).substr(0, 120) + "'"
                                : "";
  return {std::max(line, 1),
          fmt::format("this is not valid YAML ({}){}; check the indentation (spaces, not tabs), "
                      "quotes and brackets, and quote text that holds ': '",
                      error.msg, shown)};
}

/// The parser sees no line break in a lone CR, so a comment would swallow the lines after it.
void refuse_lone_returns(const std::string& bytes) {
  if (is_wide(bytes)) return;  // In UTF-16 the same byte is half of many letters.
  const auto lone = std::ranges::adjacent_find(
      bytes, [](char byte, char next) { return byte == '\r' && next != '\r' && next != '\n'; });
  if (lone == bytes.end()) return;
  throw Mistake(1 + static_cast<int>(std::count(bytes.begin(), lone, '\n')),
                "this line ends in a lone CR; save the file with LF or CRLF line endings");
}

NodePointer load(const std::string& bytes, Mistakes& mistakes, bool numbered) {
  std::istringstream stream(bytes);
  Builder builder(mistakes, numbered);
  try {
    YAML::Parser parser(stream);
    // Bounded, since the parser can give empty documents for ever.
    for (int document = 0; document < 8 && parser.HandleNextDocument(builder);) ++document;
  } catch (const YAML::Exception& error) {
    const Mistake mistake = mistake_from(error, bytes, builder.last_scalar_if_quoted);
    throw Mistake(numbered ? mistake.line : 0, mistake.what());
  }
  const Node& last = builder.last_scalar_if_quoted;
  if (last.kind == Node::scalar && ends_inside_quotes(bytes)) throw unclosed_quote(last.line);
  return builder.root ? builder.root : std::make_shared<const Node>(Node{.line = numbered ? 1 : 0});
}

}  // namespace

NodePointer load_yaml(const std::string& bytes, Mistakes& mistakes) {
  if (bytes.size() > most_file_bytes)
    throw Mistake(1, "the file is larger than the limit of 256 KiB; use ranges, or split it");
  refuse_lone_returns(bytes);
  return load(bytes, mistakes, true);
}

NodePointer load_argument(const std::string& text, Mistakes& mistakes) {
  return load(text, mistakes, false);
}

}  // namespace culab::config
