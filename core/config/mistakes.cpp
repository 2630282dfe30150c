#include "config/mistakes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/names.hpp"
#include "base/text.hpp"

namespace culab::config {
namespace {

constexpr std::size_t most_mistakes = 100;

/// Messages quote the text at fault, so one look here finds a look-alike wherever it was typed.
std::string look_alike_hint(const std::string& message) {
  for (const auto& [typed, name, plain] :
       {words("：", "full-width colon", "': '"), words("，", "full-width comma", "','"),
        words("\u3000", "full-width space", "plain spaces"),
        words("\u00A0", "no-break space", "plain spaces"), words("“", "curly quote", "'\"'"),
        words("【", "full-width bracket", "'['")}) {
    if (contains(message, typed))
      return fmt::format(" (it has a {}, '{}': type {})", name, typed, plain);
  }
  return "";
}

}  // namespace

void Mistakes::add(int line, const std::string& message) {
  ++count_;
  const std::pair mistake(line, message + look_alike_hint(message));
  // An anchor's mistake is met again at every alias.
  if (std::ranges::count(found_, mistake) == 0) found_.push_back(mistake);
  if (count_ == most_mistakes) throw_if_any();
}

void Mistakes::throw_if_any() const {
  if (found_.empty()) return;
  auto sorted = found_;
  std::ranges::stable_sort(sorted, {}, [](const auto& mistake) { return mistake.first; });
  Strings lines;
  for (const auto& [line, message] : sorted) {
    lines.push_back(line > 0 ? fmt::format("{}:{}: {}", file_, line, message)
                             : "command line: " + message);
  }
  if (count_ == most_mistakes)
    lines.push_back(fmt::format("Stopped at {} mistakes.", most_mistakes));
  throw UsageError(join(lines, "\n"));
}

}  // namespace culab::config
