#include "store/secrets.hpp"

#include <algorithm>
#include <map>

namespace culab {
namespace {

using config::Node;

// A shorter number under --key is more likely what a sort looks for. A shorter variable of the
// environment is more likely a switch.
constexpr std::size_t shortest_secret = 6;

constexpr const char* name_letters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";

/// "--apiKey" and "API_KEY" both give "api" and "key".
Strings words_of_name(std::string_view name) {
  if (name.starts_with("-D")) name.remove_prefix(2);
  Strings words{""};
  unsigned char before = 0;
  for (const unsigned char letter : name) {
    if (std::isalpha(letter) == 0 || (std::isupper(letter) != 0 && std::islower(before) != 0))
      words.emplace_back();
    if (std::isalpha(letter) != 0) words.back() += static_cast<char>(std::tolower(letter));
    before = letter;
  }
  std::erase(words, "");
  return words;
}

bool is_small_number(const std::string& value) {
  return value.size() < shortest_secret && value.find_first_not_of("0123456789.") == value.npos;
}

/// Not so `max_tokens`, `tokenizer`, `key_bits`, `sort_key` or `pad_token`.
bool is_secret(std::string_view name, const std::string& value) {
  static const Strings properties{"size",  "type", "dtype", "bits",  "bytes", "length", "len",
                                  "count", "dim",  "width", "range", "file",  "path",   "dir"};
  static const Strings kinds_of_data{
      "sort",  "search", "group", "hash",   "cache",  "primary", "metric", "time", "image",
      "label", "text",   "input", "output", "target", "pad",     "eos",    "bos",  "unk",
      "sep",   "cls",    "mask",  "stop",   "first",  "last",    "per",    "no"};
  const Strings words = words_of_name(name);
  if (words.empty() || has(properties, words.back()) || has({"", "true", "false"}, value))
    return false;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string &word = words[i], before = i > 0 ? words[i - 1] : "";
    if (contains(word, "secret") || contains(word, "passw") || word.starts_with("credential") ||
        word == "passphrase" || (word == "pwd" && !value.starts_with('/')))
      return true;
    const bool key =
        word.ends_with("token") ||
        has({"key", "apikey", "accesskey", "authkey", "privatekey", "licensekey", "authorization"},
            word) ||
        (has({"keys", "tokens", "pass"}, word) &&
         has({"api", "access", "auth", "db", "user", "admin"}, before));
    if (key && !has(kinds_of_data, before) && !is_small_number(value)) return true;
  }
  return false;
}

Strings scalars_in(const Node& node) {
  if (node.kind == Node::scalar) return {node.text};
  Strings texts;
  for (const auto& item : node.items) texts = concat(std::move(texts), scalars_in(*item));
  for (const auto& entry : node.entries) texts = concat(std::move(texts), scalars_in(*entry.value));
  return texts;
}

class SecretFinder {
 public:
  void look_in(const Node& node, bool in_slurm = false);
  void look_in_setting(const std::string& name, const Strings& values, bool in_slurm = false);
  Strings finish();

 private:
  void look_in_words(const Strings& words, bool in_slurm);
  void look_in_text(const std::string& text, bool in_slurm);
  void look_in_address(const std::string& scheme, const std::string& authority);
  void consider(const std::string& name, const std::string& value, bool in_slurm);

  Strings secrets_;
  std::map<std::string, Strings> settings_;  // The values of each key, for what {name} stands for.
};

void SecretFinder::consider(const std::string& name, const std::string& value, bool in_slurm) {
  const Strings words = words_of_name(name);
  const bool of_slurm =
      in_slurm && (name == "-A" || words == Strings{"account"} || words == Strings{"mail", "user"});
  // After "Authorization:" the scheme comes first.
  const bool follows_scheme = has({"Bearer", "Basic"}, name) && value.size() >= shortest_secret;
  if (!has({"Bearer", "Basic"}, value) && (of_slurm || follows_scheme || is_secret(name, value)))
    secrets_.push_back(trimmed(value));
}

/// As in "--api-key VALUE".
void SecretFinder::look_in_words(const Strings& words, bool in_slurm) {
  for (std::size_t i = 0; i + 1 < words.size(); ++i) {
    const bool is_flag =
        words[i].starts_with('-') && words[i].find_first_not_of(name_letters) == std::string::npos;
    if ((is_flag || has({"Bearer", "Basic"}, words[i])) && !words[i + 1].starts_with("--"))
      consider(words[i], words[i + 1], in_slurm);
  }
}

/// As in "TOKEN=VALUE", "https://me:VALUE@host/?key=VALUE", JSON, or a line for a shell.
void SecretFinder::look_in_text(const std::string& text, bool in_slurm) {
  if (in_slurm && text.starts_with("-A") && text.size() > 2) consider("-A", text.substr(2), true);
  std::string bare = text;
  std::erase_if(bare, [](char letter) { return letter == '"' || letter == '\''; });
  std::ranges::replace(bare, '\n', ' ');
  Strings words = split(bare, ' ');
  std::erase(words, "");
  look_in_words(words, in_slurm);

  for (std::size_t sign = 1; (sign = bare.find_first_of("=:", sign)) != std::string::npos; ++sign) {
    const std::size_t start = bare.find_last_not_of(name_letters, sign - 1) + 1;
    const std::size_t from = std::min(bare.find_first_not_of(' ', sign + 1), bare.size());
    const std::string name = bare.substr(start, sign - start), rest = bare.substr(from);
    const bool placeholder = rest.starts_with('{');
    consider(name, rest.substr(0, rest.find_first_of(placeholder ? " &,;" : " &,;}")), in_slurm);
    if (text.starts_with(name + "=") && name.starts_with('-'))
      consider(name, text.substr(name.size() + 1), in_slurm);
    if (rest.starts_with("//"))
      look_in_address(name, rest.substr(2, rest.find_first_of("/ ", 2) - 2));
  }
}

/// `authority` is as "me:PASSWORD@host" or, for the web, "TOKEN@host".
void SecretFinder::look_in_address(const std::string& scheme, const std::string& authority) {
  const std::size_t at = authority.rfind('@'), colon = authority.find(':');
  if (at == std::string::npos) return;
  if (colon < at) {
    secrets_.push_back(authority.substr(colon + 1, at - colon - 1));
  } else if (scheme.ends_with("https") && at >= shortest_secret) {
    secrets_.push_back(authority.substr(0, at));
  }
}

void SecretFinder::look_in_setting(const std::string& name, const Strings& values, bool in_slurm) {
  settings_[name] = concat(std::move(settings_[name]), values);
  for (const std::string& value : values) {
    consider(name, value, in_slurm);
    look_in_text(value, in_slurm);
  }
  look_in_words(values, in_slurm);
}

void SecretFinder::look_in(const Node& node, bool in_slurm) {
  for (const auto& item : node.items) look_in(*item, in_slurm);
  for (const auto& [name, line, value] : node.entries) {
    if (has({"title", "description", "question", "metrics", "charts", "accept"}, name)) continue;
    const bool nests =
        value->kind == Node::map ||
        std::ranges::any_of(value->items, [](const auto& item) { return item->kind == Node::map; });
    if (nests) look_in(*value, in_slurm || name == "slurm");
    if (!nests) look_in_setting(name, scalars_in(*value), in_slurm);
  }
}

Strings SecretFinder::finish() {
  Strings all;
  for (const std::string& secret : secrets_) {
    // A shell's variable, such as $HF_TOKEN.
    bool is_template = secret.starts_with('$') && is_secret(secret, "value");
    for (const auto& [name, values] : settings_) {
      if (!contains(secret, "{" + name + "}")) continue;
      is_template = true;
      std::ranges::copy_if(values, std::back_inserter(all),
                           [](const std::string& value) { return is_secret("key", value); });
    }
    if (is_template || secret.empty()) continue;
    all.push_back(secret);
    // As Python and JSON print it.
    all.push_back(join(split(secret, '\\'), "\\\\"));
    for (const std::string& line : split(secret, '\n')) {
      if (trimmed(line).size() >= shortest_masked_piece) all.push_back(trimmed(line));
    }
  }
  std::ranges::sort(all, [](const std::string& left, const std::string& right) {
    return std::pair(left.size(), left) > std::pair(right.size(), right);
  });
  all.erase(std::ranges::unique(all).begin(), all.end());
  std::erase(all, "");
  return all;
}

}  // namespace

Strings find_secrets(const Node& config, const Strings& options, const Strings& environment) {
  SecretFinder finder;
  finder.look_in(config);
  constexpr std::string_view set = "--set=";
  for (const std::string& option : options) {
    if (!option.starts_with(set)) continue;
    const std::size_t sign = option.find('=', set.size());
    config::Mistakes mistakes("");
    finder.look_in_setting(trimmed(option.substr(set.size(), sign - set.size())),
                           scalars_in(*config::load_argument(option.substr(sign + 1), mistakes)));
  }
  for (const std::string& entry : environment) {
    const std::size_t sign = entry.find('=');
    const std::string name = entry.substr(0, sign), value = entry.substr(sign + 1);
    if (value.size() >= shortest_secret && !value.starts_with('/') && is_secret(name, value))
      finder.look_in_setting(name, {value});
  }
  return finder.finish();
}

}  // namespace culab
