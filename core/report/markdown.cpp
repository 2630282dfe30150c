#include "report/markdown.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/names.hpp"

namespace culab::markdown {
namespace {

constexpr std::size_t widest_padding = 48;

bool is_word_letter(const std::string& text, std::size_t index) {
  return index < text.size() && std::isalnum(static_cast<unsigned char>(text[index])) != 0;
}

/// Whether this character would make the line a list item, a heading or a rule.
bool opens_block(const std::string& line, std::size_t index) {
  if (index == 0) return contains("-+=", line.substr(0, 1)) && !is_word_letter(line, 1);
  return (line[index] == '.' || line[index] == ')') &&
         line.find_first_not_of("0123456789") == index &&
         (index + 1 == line.size() || line[index + 1] == ' ');
}

std::string one_line(std::string_view raw) {
  std::string line = printable(raw);
  std::ranges::replace_if(line, [](char letter) { return letter == '\n' || letter == '\t'; }, ' ');
  return trimmed(line);
}

/// The URL that starts at the index, without the punctuation of the sentence around it, or nothing.
std::string url_at(const std::string& line, std::size_t index) {
  const std::string_view rest = std::string_view(line).substr(index);
  const bool starts =
      rest.starts_with("http://") || rest.starts_with("https://") || rest.starts_with("ftp://");
  if (!starts || (index > 0 && is_word_letter(line, index - 1))) return "";
  std::string url(rest.substr(0, rest.find_first_of(" <>|")));
  const auto ends_sentence = [&] {
    return contains(".,:;!?'\"", url.substr(url.size() - 1)) ||
           (url.ends_with(')') && !contains(url, "("));
  };
  while (ends_sentence()) url.pop_back();
  return url;
}

/// In it a backslash would be part of the address, but a character reference still counts.
std::string autolink(const std::string& url) {
  std::string link = "<";
  for (std::size_t i = 0; i < url.size(); ++i)
    link += url[i] == '&' && url.find(';', i) != std::string::npos ? "&amp;" : url.substr(i, 1);
  return link + ">";
}

}  // namespace

std::string text(std::string_view raw) {
  const std::string line = one_line(raw);
  std::string escaped;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (const std::string url = url_at(line, i); !url.empty()) {
      escaped += autolink(url);
      i += url.size() - 1;
      continue;
    }
    // GitHub would make a link of this too, with the backslashes that follow in it.
    if (line[i] == '.' && i >= 3 && line.compare(i - 3, 3, "www") == 0) escaped += '\\';
    const bool inside_word = i > 0 && is_word_letter(line, i - 1) && is_word_letter(line, i + 1);
    if (contains("\\`*[]<>&~$|#", line.substr(i, 1)) || (line[i] == '_' && !inside_word) ||
        opens_block(line, i))
      escaped += '\\';
    escaped += line[i];
  }
  return escaped;
}

std::string code(std::string_view raw) {
  const std::string line = one_line(raw);
  return line.empty() || line.find_first_of("`|\\") != std::string::npos ? text(line)
                                                                         : '`' + line + '`';
}

std::string code_block(std::string_view raw, std::string_view language) {
  std::string body = printable(raw);
  if (!body.ends_with('\n')) body += '\n';
  std::size_t longest = 2, run = 0;
  for (const char letter : body) longest = std::max(longest, run = letter == '`' ? run + 1 : 0);
  return fmt::format("{0}{1}\n{2}{0}\n", std::string(longest + 1, '`'), language, body);
}

std::string quotation(std::string_view source) {
  std::string quoted;
  for (const std::string& line : split(printable(source), '\n')) {
    quoted += line.empty() ? ">" : "> ";
    for (std::size_t i = 0; i < line.size(); ++i) {
      quoted += line[i];
      // An unseen word joiner keeps a tag from being one, in code and outside it alike.
      const bool tag =
          line[i] == '<' && (is_word_letter(line, i + 1) || contains("/!?", line.substr(i + 1, 1)));
      if (tag && !line.substr(i).starts_with("<http")) quoted += "\u2060";
    }
    quoted += '\n';
  }
  return quoted;
}

std::string bullets(const Strings& items) {
  std::string list;
  for (const std::string& item : items) list += "- " + item + '\n';
  return list;
}

std::string fold(const std::string& table) {
  return table.empty() ? "" : fmt::format("{}\n{}\n{}", fold_start, table, fold_end);
}

std::string Anchors::next(std::string_view heading) {
  std::string name;
  for (const unsigned char letter : heading) {
    if (letter == ' ') name += '-';
    if (letter >= 0x80 || std::isalnum(letter) != 0 || letter == '-' || letter == '_')
      name += static_cast<char>(std::tolower(letter));
  }
  const int earlier = seen_[name]++;
  return earlier == 0 ? name : fmt::format("{}-{}", name, earlier);
}

void Table::cell(const std::string& heading, std::string content) {
  cell(heading, heading, std::move(content), left);
}

void Table::figure(const std::string& heading, std::string content) {
  cell(heading, heading, std::move(content), right);
}

void Table::cell(const std::string& key, const std::string& heading, std::string content,
                 Align align) {
  Column* column = find_named(columns_, key);
  if (column == nullptr) column = &columns_.emplace_back(Column{key, heading, align});
  column->used |= !content.empty();
  rows_.back().resize(columns_.size());
  rows_.back()[column - columns_.data()] = std::move(content);
}

std::size_t Table::columns_in_use() const {
  return std::ranges::count(columns_, true, &Column::used);
}

std::string Table::render() const {
  Strings lines(rows_.size() + 2);
  for (std::size_t c = 0; c < columns_.size(); ++c) {
    const Column& column = columns_[c];
    if (!column.used) continue;
    const auto content = [&](const Strings& row) {
      return c < row.size() ? std::string_view(row[c]) : "";
    };
    std::size_t width = std::max<std::size_t>(3, display_width(column.heading));
    for (const Strings& row : rows_)
      width = std::max(width, std::min(widest_padding, display_width(content(row))));

    // Padded, so that the table also reads well as plain text.
    const auto padded = [&](std::string_view cell) {
      const std::string gap(width - std::min(width, display_width(cell)), ' ');
      return column.align == right ? fmt::format("| {}{} ", gap, cell)
                                   : fmt::format("| {}{} ", cell, gap);
    };
    lines[0] += padded(column.heading);
    lines[1] += padded(std::string(width - 1, '-') + (column.align == right ? ':' : '-'));
    for (std::size_t r = 0; r < rows_.size(); ++r) lines[r + 2] += padded(content(rows_[r]));
  }
  return lines[0].empty() ? "" : join(lines, "|\n") + "|\n";
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  for (const unsigned char byte : text) width += byte >= 0xE3 ? 2 : (byte & 0xC0) != 0x80 ? 1 : 0;
  return width;
}

}  // namespace culab::markdown
