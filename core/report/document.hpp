// A Markdown file with its charts, and the same as one page of HTML.
#pragma once

#include <map>
#include <string>

#include "report/charts/chart.hpp"
#include "report/markdown.hpp"

namespace culab {

/// Contents by their path within the output folder.
using Files = std::map<std::string, std::string>;

class Document {
 public:
  /// A paragraph, table or list. An empty one is passed over.
  void add(const std::string& block);

  /// The same, under a heading or a lead-in that is left out with it.
  void add(const std::string& lead, const std::string& block);

  /// The place after all that has been added, and a way to add a block there later.
  [[nodiscard]] std::size_t end() const { return text_.size(); }
  void insert(std::size_t place, const std::string& block) { text_.insert(place, "\n" + block); }

  /// The address of the latest heading, for a link.
  [[nodiscard]] const std::string& section() const { return section_; }

  template <class Chart>
  void add_chart(const Chart& chart) {
    add_image(chart.title, draw(chart));
  }

  [[nodiscard]] std::size_t chart_count() const { return charts_.size(); }
  [[nodiscard]] Files finish() const;

 private:
  void add_image(const std::string& title, std::string svg);

  std::string text_, section_;
  markdown::Anchors anchors_;
  Files charts_;
};

/// One page, from report.md and the charts that it shows.
std::string render_html(const Files& files);

}  // namespace culab
