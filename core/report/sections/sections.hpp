// The parts of a run's report. Each adds itself to the document, or nothing if it has no content.
#pragma once

#include <algorithm>

#include "analyse/answer.hpp"
#include "report/document.hpp"
#include "report/markdown.hpp"

namespace culab {

using Grid = markdown::Table;

constexpr Style markdown_style{markdown::text, markdown::code};

/// More than this many rows are left to results.csv.
constexpr std::size_t most_table_rows = 1000;

void add_charts(Document& document, const Run& run, const View& view);
void add_tables(Document& document, const Run& run, const View& view);
void add_tuning(Document& document, const View& view);
void add_remarks(Document& document, const View& view);
void add_gaps(Document& document, const View& view);
void add_causes(Document& document, const Run& run, const View& view);
void add_roofline(Document& document, const Run& run, const View& view);
void add_failures(Document& document, const View& view);
void add_observations(Document& document, const View& view);
void add_programs(Document& document, const Run& run, const View& view,
                  const std::string& expectations);
void add_appendix(Document& document, const Run& run);

/// The first `most` of them, or all if they are fewer.
template <class Item>
std::span<const Item> first_of(const std::vector<Item>& items, std::size_t most) {
  return std::span(items).first(std::min(items.size(), most));
}

/// "`graph`, elements = 1,000".
std::string row_label(const View& view, const Result& result);

/// With its line of source and its remedy. `seen_in` is Markdown that follows its message.
void add_finding(Document& document, const Finding& finding, const std::string& seen_in = "");

/// Whether it goes under its row's own heading. The others are said once for all their rows.
bool is_detail(const Finding& finding);

/// A cell for the value, in its parameter's column.
void add_param_cell(Grid& table, const View& view, const Param& param);

/// "1,000".
std::string count_text(std::size_t count);

/// "1.40 ms ± 0.2%".
std::string format_time(const Interval& seconds, std::size_t samples);
std::string format_time(const Result& result);

}  // namespace culab
