// The parts of a run's report. Each adds itself to the document, or nothing if it has no content.
#pragma once

#include "analyse/answer.hpp"
#include "report/document.hpp"
#include "report/markdown.hpp"

namespace culab {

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

/// "`graph`, elements = 1,000".
std::string row_label(const View& view, const Result& result);

/// With its line of source and its remedy. `seen_in` is Markdown that follows its message.
void add_finding(Document& document, const Finding& finding, const std::string& seen_in = "");

/// Its message, remedy and kind.
std::string describe_finding(const Finding& finding);

/// Whether it goes under its row's own heading. The others are said once for all their rows.
bool is_detail(const Finding& finding);

/// "1.40 ms ± 0.2%".
std::string format_time(const Interval& seconds, std::size_t samples);
std::string format_time(const Result& result);

}  // namespace culab
