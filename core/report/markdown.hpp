// GitHub-flavoured Markdown in which other people's text stays text.
#pragma once

#include <cstdint>
#include <map>

#include "base/text.hpp"

namespace culab::markdown {

/// Plain text on one line. Safe anywhere, table cells included.
std::string text(std::string_view raw);

/// A name, as code where that is safe.
std::string code(std::string_view raw);

std::string code_block(std::string_view raw, std::string_view language = "text");

/// Markdown that a user wrote, in a quotation that it cannot break out of, and with no HTML.
std::string quotation(std::string_view source);

std::string bullets(const Strings& items);

/// What `fold` puts around a block. They are the only HTML in a report.
constexpr std::string_view fold_start = "<details><summary>More columns</summary>\n",
                           fold_end = "</details>\n";

/// A table that the reader can unfold, or nothing if that is empty.
std::string fold(const std::string& table);

/// Names headings as GitHub does, so that a link to one holds there and in our own page.
class Anchors {
 public:
  /// For each heading in turn, as Markdown or as plain text.
  std::string next(std::string_view heading);

 private:
  std::map<std::string, int> seen_;
};

/// Cells are Markdown already. A column whose cells are all empty is left out.
class Table {
 public:
  enum Align : std::uint8_t { left, right };

  void row() { rows_.emplace_back(); }

  /// Sets a cell of the last row. Columns appear in the order in which they are first named.
  void cell(const std::string& heading, std::string content);

  /// The same, in a column that is aligned to the right.
  void figure(const std::string& heading, std::string content);

  /// For columns whose headings may repeat.
  void cell(const std::string& key, const std::string& heading, std::string content, Align align);

  [[nodiscard]] std::size_t columns_in_use() const;
  [[nodiscard]] std::string render() const;

 private:
  struct Column {
    std::string name;
    std::string heading;
    Align align;
    bool used = false;
  };

  std::vector<Column> columns_;
  std::vector<Strings> rows_;
};

/// Columns that the text takes in a fixed-width font. Chinese characters take two.
std::size_t display_width(std::string_view text);

}  // namespace culab::markdown
