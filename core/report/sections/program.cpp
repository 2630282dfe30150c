// An experiment that runs programs: its findings, then what each program printed and did.

#include <fmt/format.h>

#include <algorithm>

#include "analyse/sightings.hpp"
#include "report/sections/sections.hpp"

namespace culab {
namespace {

constexpr std::size_t most_detailed_rows = 8, most_sites = 15, most_labels = 4;

std::string time_text(double seconds) {
  return seconds > 0 ? format_quantity(seconds, Unit::seconds) : "";
}

std::string line_text(const SourceLine& place) {
  return markdown::code(format_place(place));
}

std::string name_rows(const View& view, const Picked& rows) {
  if (view.rows.size() == 1) return "";
  Strings labels;
  for (const Result* result : first_of(rows, most_labels))
    labels.push_back(row_label(view, *result));
  if (rows.size() > most_labels) labels.push_back(count_text(rows.size() - most_labels) + " more");
  return fmt::format(" Seen in {}.", join(labels, "; "));
}

void add_findings(Document& document, const View& view) {
  const std::vector<Sighting> sightings = distinct_findings(view);
  if (!sightings.empty()) document.add("### Findings");
  for (const auto& [finding, rows] : sightings)
    add_finding(document, *finding, name_rows(view, rows));
}

std::string shares_table(const Shares& shares) {
  Grid table;
  for (const auto& [name, seconds] : {std::pair{"Starting CUDA and loading code", shares.start_up},
                                      {"The host, and the exit", shares.host},
                                      {"Launching", shares.launching},
                                      {"Copies", shares.copies},
                                      {"Kernels", shares.kernels},
                                      {"Other calls to CUDA", shares.other_calls}}) {
    if (seconds <= 0) continue;
    const double share = seconds / shares.total();
    table.row();
    table.cell("Where the time went", name);
    table.figure("Time", time_text(seconds));
    table.figure("Share", share < 0.001 ? "under 0.1%" : fmt::format("{:.1f}%", 100 * share));
  }
  return table.render();
}

void add_site_table(Document& document, const auto& sites, const auto& fill_row) {
  Grid table;
  for (const auto& site : first_of(sites, most_sites)) {
    table.row();
    fill_row(table, site);
  }
  document.add(table.render());
  if (sites.size() > most_sites)
    document.add(
        fmt::format("{} more are in `results.json`.", count_text(sites.size() - most_sites)));
}

void fill_kernel(Grid& table, const KernelSite& site) {
  table.cell("Kernel", markdown::code(site.kernel.name));
  table.cell("Launched at", line_text(site.place));
  table.figure("Launches", count_text(site.launches));
  table.figure("GPU time", time_text(site.gpu_seconds));
  table.figure("Each", site.launches > 1
                           ? time_text(site.gpu_seconds / static_cast<double>(site.launches))
                           : "");
  table.figure("Grid", markdown::text(site.kernel.grid));
  table.figure("Block", markdown::text(site.kernel.block));
  table.figure("Registers", site.kernel.registers > 0 ? std::to_string(site.kernel.registers) : "");
}

void fill_copy(Grid& table, const CopySite& site) {
  const auto directions = words("to the GPU", "to the host", "on the GPU", "memset");
  table.cell("Copy", fmt::format("{}{}", directions.at(static_cast<std::size_t>(site.direction)),
                                 site.pageable ? ", pageable" : ""));
  table.cell("Made at", line_text(site.place));
  table.figure("Count", count_text(site.count));
  table.figure("Size in all", format_quantity(site.bytes, Unit::bytes));
  table.figure("GPU time", time_text(site.seconds));
  table.figure("Rate", site.seconds > 0
                           ? format_quantity(site.bytes / site.seconds, Unit::bytes_per_second)
                           : "");
}

void fill_failure(Grid& table, const FailedCall& call) {
  table.cell("Call that failed", markdown::code(call.kernel.empty() ? call.function : call.kernel));
  table.cell("Made at", line_text(call.place));
  table.figure("Count", count_text(call.count));
  table.cell("Result", markdown::text(call.explanation.substr(0, call.explanation.find(' '))));
}

void add_trace(Document& document, const View& view, const Result& result,
               const ProgramTrace& trace) {
  document.add(shares_table(trace.shares));
  const std::string label = case_label(view, result);
  if (!trace.timeline.spans.empty())
    document.add_chart(TimelineChart{
        "Timeline of " + result.variant + (label.empty() ? "" : ", " + label), trace.timeline});
  add_site_table(document, trace.kernels, fill_kernel);
  add_site_table(document, trace.copies, fill_copy);
  std::vector<FailedCall> own = trace.failures;
  std::erase_if(own, [](const FailedCall& call) { return !call.own; });
  add_site_table(document, own, fill_failure);
}

void add_row(Document& document, const View& view, const Result& result) {
  const Observed none;
  const Observed& observed = result.program ? *result.program : none;
  document.add("### " + (view.rows.size() > 1 ? row_label(view, result) : "What it did"));
  if (!has_finding(result, Severity::error)) document.add(markdown::text(result.message));
  if (!result.output.empty()) document.add("It printed:", markdown::code_block(result.output));
  if (!observed.errors.empty())
    document.add("On standard error, it printed:", markdown::code_block(observed.errors));
  if (result.program && result.output.empty() && observed.errors.empty())
    document.add("It printed nothing.");
  if (contains(result.output + observed.errors, "[shortened from ") &&
      !observed.output_files.empty()) {
    Strings files;
    for (const std::string& file : observed.output_files) files.push_back(markdown::code(file));
    document.add(fmt::format("Its whole output is in {}, in the run's folder.", listed(files)));
  }
  if (observed.input)
    document.add(
        fmt::format("It was given {} on standard input, with the digest {}.",
                    format_quantity(static_cast<double>(observed.input->bytes), Unit::bytes),
                    markdown::text(observed.input->digest)));
  if (result.timing && result.timing->traced)
    document.add(
        "This run was traced, which adds to its time: a moment at the start, and a few "
        "microseconds for each launch.");
  for (const std::string& note : result.notes) document.add(markdown::text(note));
  if (observed.trace) add_trace(document, view, result, *observed.trace);
}

std::string name_failure(const Result& result) {
  const int line = result.findings.empty() ? 0 : result.findings[0].line;
  return fmt::format("{}:{}: {}", result.variant, line, result.message);
}

/// All of a few. Of many, each program's first failure and last row, and the first few unexpected
/// failures that differ.
Picked rows_to_detail(Picked rows) {
  if (rows.size() <= most_detailed_rows) return rows;
  std::map<std::string, const Result*> failed, last;
  std::map<std::string, const Result*> surprises;  // By what went wrong.
  for (const Result* result : rows) {
    last[result->variant] = result;
    if (!is_failure(result->status)) continue;
    failed.try_emplace(result->variant, result);
    if (!result->expected && surprises.size() < most_detailed_rows)
      surprises.try_emplace(name_failure(*result), result);
  }
  std::erase_if(rows, [&](const Result* result) {
    return result != failed[result->variant] && result != last[result->variant] &&
           result != surprises[name_failure(*result)];
  });
  return rows;
}

}  // namespace

void add_programs(Document& document, const Run& run, const View& view,
                  const std::string& expectations) {
  add_findings(document, view);
  const bool has_table = view.rows.size() > 1 || !view.experiment.subject.metrics.empty();
  if (has_table || !expectations.empty()) document.add("### Results");
  if (has_table) {
    add_charts(document, run, view);
    add_tables(document, run, view);
  }
  document.add(expectations);

  const Picked ran =
      pick(view.rows, [](const Result& row) { return row.status != Status::skipped; });
  const Picked rows = rows_to_detail(ran);
  for (const Result* result : rows) add_row(document, view, *result);
  add_causes(document, run, view);
  if (ran.size() > rows.size())
    document.add(fmt::format("The details of {} more are in `results.json`.",
                             count_of(ran.size() - rows.size(), "row")));
}

}  // namespace culab
