#include "store/privacy.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/digest.hpp"
#include "base/system.hpp"
#include "model/texts.hpp"
#include "store/secrets.hpp"

namespace culab {
namespace {

// Shorter ones may be part of a word, or a word, by chance.
constexpr std::size_t shortest_unique_secret = 8, shortest_unique_user = 5;

constexpr const char* home_mask = "~";
constexpr const char* user_mask = "<user>";

using Masks = std::map<std::string, std::string>;  // By the private text.

/// Two digits let `compare` see that a value has changed, and give next to nothing away.
std::string mask_for(const std::string& secret) {
  return mask_start + short_digest(secret, 2) + ">";
}

bool is_alphanumeric(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0;
}

/// Where `fits` accepts the letters before and after it, which are spaces at the text's ends.
void replace_where(std::string& text, const std::string& part, std::string_view mask,
                   const auto& fits) {
  std::string changed;
  std::size_t copied = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos;) {
    const std::size_t end = at + part.size();
    if (!fits(at > 0 ? text[at - 1] : ' ', end < text.size() ? text[end] : ' ')) {
      ++at;
      continue;
    }
    changed.append(text, copied, at - copied).append(mask);
    copied = at = end;
  }
  if (copied > 0) text = changed.append(text, copied);
}

struct Piece {
  std::size_t size = 0;
  std::string mask;
};

/// The longest for which `is_piece(private_text, size)` holds. Empty if there is none.
Piece longest_piece(const Masks& masks, std::size_t most, const auto& is_piece) {
  Piece longest;
  for (const auto& [whole, mask] : masks) {
    for (std::size_t size = shortest_masked_piece; size <= std::min(most, whole.size()); ++size) {
      if (size > longest.size && is_piece(whole, size)) longest = {size, mask};
    }
  }
  return longest;
}

/// For a stretch of text that holds no cut itself.
std::string with_masked_edges(std::string text, bool cut_before, bool cut_after,
                              const Masks& masks) {
  const Piece all =
      longest_piece(masks, text.size(), [&](std::string_view whole, std::size_t size) {
        return cut_before && cut_after && size == text.size() && contains(whole, text);
      });
  if (all.size > 0) return all.mask;

  const Piece first =
      longest_piece(masks, text.size(), [&](std::string_view whole, std::size_t size) {
        return cut_before && text.starts_with(whole.substr(whole.size() - size));
      });
  text.erase(0, first.size);
  const Piece last =
      longest_piece(masks, text.size(), [&](std::string_view whole, std::size_t size) {
        return cut_after && text.ends_with(whole.substr(0, size));
      });
  text.erase(text.size() - last.size);
  return first.mask + text + last.mask;
}

config::NodePointer with_changed_values(const config::Node& node, const ChangeText& change,
                                        bool& any) {
  config::Node changed = node;
  change(changed.text);
  any |= changed.text != node.text;
  for (auto& item : changed.items) item = with_changed_values(*item, change, any);
  for (auto& entry : changed.entries) entry.value = with_changed_values(*entry.value, change, any);
  return std::make_shared<config::Node>(std::move(changed));
}

/// With aliases expanded it may be too large to read, and is then one text.
config::NodePointer load_config(const std::string& text) {
  config::Mistakes mistakes("");
  auto root = std::make_shared<const config::Node>(
      config::Node{.kind = config::Node::scalar, .text = text});
  mistakes.attempt([&] { root = config::load_yaml(text, mistakes); });
  return root;
}

}  // namespace

Privacy::Privacy() : users_(os::user_names()) {
  std::error_code absent;
  const os::Path home = os::environment("HOME");
  for (const os::Path& path : {canonical(home, absent), home}) {
    const std::string folder = (path / "").parent_path();
    if (folder.size() > 1 && !has(homes_, folder)) homes_.push_back(folder);
  }
}

Privacy::Privacy(const std::string& config, const Strings& options) : Privacy() {
  secrets_ = find_secrets(*load_config(config), options, os::whole_environment());
}

void Privacy::mask_beside_cuts(std::string& text) const {
  if (!contains(text, cut_mark)) return;
  Masks masks;
  for (const std::string& secret : secrets_) masks.emplace(secret, mask_for(secret));
  for (const std::string& home : homes_) masks.emplace(home, home_mask);
  for (const std::string& user : users_) masks.emplace(user, user_mask);

  std::string changed;
  std::size_t start = 0;
  for (std::size_t cut = 0; (cut = text.find(cut_mark, start)) != std::string::npos;) {
    changed +=
        with_masked_edges(text.substr(start, cut - start), start > 0, true, masks) + cut_mark;
    start = cut + std::string_view(cut_mark).size();
  }
  text = changed + with_masked_edges(text.substr(start), true, false, masks);
}

void Privacy::mask_secrets(std::string& text) const {
  for (const std::string& secret : secrets_) {
    if (!contains(text, secret)) continue;
    replace_where(text, secret, mask_for(secret), [&](char before, char after) {
      // Also straight after a flag of one letter, as in -Aaccount.
      const bool starts = !is_alphanumeric(before) || text == "-A" + secret;
      return secret.size() >= shortest_unique_secret || (starts && !is_alphanumeric(after));
    });
  }
}

void Privacy::hide(std::string& text) const {
  mask_beside_cuts(text);
  mask_secrets(text);
  for (const std::string& home : homes_) {
    replace_where(text, home, home_mask, [](char /*before*/, char after) {
      return !is_alphanumeric(after) && after != '_' && after != '-';
    });
  }
  for (const std::string& user : users_) {
    replace_where(text, user, user_mask, [&](char before, char after) {
      const bool in_path = before == '/' || after == '@';
      return !is_alphanumeric(before) && !is_alphanumeric(after) && before != '<' &&
             (in_path || user.size() >= shortest_unique_user);
    });
  }
}

void Privacy::hide(Result& result) const {
  change_texts(result, [this](std::string& text) { hide(text); });
}

void Privacy::hide(Run& run) const {
  change_texts(run, [this](std::string& text) { hide(text); });
  run.config = hidden_config(run.config);
}

std::string Privacy::hidden_config(const std::string& config) const {
  bool any = false;
  const config::NodePointer changed =
      with_changed_values(*load_config(config), [this](std::string& text) { hide(text); }, any);
  if (!any) return config;
  return changed->kind == config::Node::scalar ? changed->text : emit_yaml(*changed);
}

}  // namespace culab
