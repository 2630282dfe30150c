// What a whole process was given, printed and did.

#include <fmt/format.h>

#include <algorithm>

#include "report/sections/sections.hpp"

namespace culab {
namespace {

constexpr std::size_t most_sites = 15;

std::string time_text(double seconds) {
  return seconds > 0 ? format_quantity(seconds, Unit::seconds) : "";
}

std::string line_text(const SourceLine& place) {
  return markdown::code(format_place(place));
}

std::string shares_table(const Shares& shares) {
  Grid table;
  for (const auto& [name, seconds] : {std::pair{"Starting CUDA and loading code", shares.start_up},
                                      {"Importing Python modules", shares.imports},
                                      {"Host code, and exiting", shares.host},
                                      {"Launching", shares.launching},
                                      {"Copies", shares.copies},
                                      {"Kernels", shares.kernels},
                                      {"Other calls to CUDA", shares.other_calls}}) {
    if (seconds <= 0) continue;
    const double share = seconds / shares.total();
    table.row();
    table.cell("Where the time went in the traced run", name);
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
  table.cell("Operator", markdown::code(site.operation));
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

void add_tallies(Document& document, const std::string& heading,
                 const std::vector<TimeTotal>& tallies) {
  add_site_table(document, tallies, [&](Grid& table, const TimeTotal& tally) {
    table.cell(heading, markdown::code(tally.name));
    table.figure("Count", tally.count > 0 ? count_text(tally.count) : "");
    table.figure("Host time", time_text(tally.seconds));
    table.figure(
        "Each", tally.count > 1 ? time_text(tally.seconds / static_cast<double>(tally.count)) : "");
  });
}

std::string explain_calls(const std::vector<TimeTotal>& calls) {
  const std::string first = "The time of a program's first call includes starting CUDA.";
  return std::ranges::count(calls, 0U, &TimeTotal::count) == 0
             ? first
             : first + " A call that has no count is recorded only when it is slow.";
}

void add_trace(Document& document, const View& view, const Result& result,
               const ProgramTrace& trace) {
  document.add(shares_table(trace.shares));
  const std::string label = case_label(view, result);
  if (!trace.timeline.spans.empty())
    document.add_chart(
        TimelineChart{"Timeline of " + result.variant + (label.empty() ? "" : ", " + label),
                      trace.timeline, trace.shares});
  add_tallies(document, "NVTX range", trace.ranges);
  add_site_table(document, trace.kernels, fill_kernel);
  add_site_table(document, trace.copies, fill_copy);
  add_tallies(document, "CUDA call", trace.calls);
  if (!trace.calls.empty()) document.add(explain_calls(trace.calls));
  std::vector<FailedCall> own = trace.failures;
  std::erase_if(own, [](const FailedCall& call) { return !call.own; });
  add_site_table(document, own, fill_failure);
}

}  // namespace

void add_process(Document& document, const View& view, const Result& result) {
  const Observed& observed = *result.program;
  if (!observed.errors.empty())
    document.add("On standard error, it printed:", markdown::code_block(observed.errors));
  if (result.output.empty() && observed.errors.empty()) document.add("It printed nothing.");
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
  if (observed.trace) add_trace(document, view, result, *observed.trace);
}

}  // namespace culab
