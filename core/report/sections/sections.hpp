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

void add_findings(Document& document, const Run& run, const View& view);
void add_matches(Document& document, const View& view);
void add_charts(Document& document, const Run& run, const View& view);
void add_tables(Document& document, const Run& run, const View& view);
void add_tuning(Document& document, const View& view);
void add_remarks(Document& document, const View& view);
void add_probes(Document& document, const View& view);
void add_gaps(Document& document, const View& view);
void add_causes(Document& document, const Run& run, const View& view);
void add_roofline(Document& document, const Run& run, const View& view);
void add_details(Document& document, const View& view);
void add_process(Document& document, const View& view, const Result& result);
void add_appendix(Document& document, const Run& run);

/// A variant's place here is its colour. Experiments on one plugin share the list, if there are
/// enough colours.
Strings variants_by_colour(const Run& run, const View& view);

/// Paragraphs for the first screen. Each is empty if there is nothing to say.
std::string describe_checks(const Run& run);
std::string describe_next_step(const Run& run);

/// The first `most` of them, or all if they are fewer.
template <class Item>
std::span<const Item> first_of(const std::vector<Item>& items, std::size_t most) {
  return std::span(items).first(std::min(items.size(), most));
}

/// "`graph`, elements = 1,000".
std::string row_label(const View& view, const Result& result);

/// A line for each finding that `add_findings` leaves out.
Strings lesser_findings(const View& view);

/// A cell for the value, in its parameter's column.
void add_param_cell(Grid& table, const View& view, const Param& param);

/// "1,000".
std::string count_text(std::size_t count);

/// "1.40 ms ± 0.2%". One sample has no interval.
std::string format_time(const Interval& seconds);
std::string format_time(const Interval& seconds, std::size_t samples);
std::string format_time(const Result& result);

}  // namespace culab
