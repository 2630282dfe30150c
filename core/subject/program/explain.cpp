// The check runs of a program that read the counters and hot lines of its longest kernels.

#include <fmt/format.h>

#include "subject/program/check_runs.hpp"
#include "subject/program/trace/stacks.hpp"
#include "trace/counter_names.hpp"
#include "trace/hot_lines.hpp"

namespace culab {
namespace {

/// One for each kernel, with the time of all its lines. Kernels in graphs cannot be read.
std::vector<KernelSite> choose_kernels(const ProgramTrace& trace) {
  std::vector<KernelSite> sites;
  for (const KernelSite& site : trace.kernels) {
    if (site.symbol.empty() || site.gpu_seconds == 0) continue;
    const auto known = std::ranges::find(sites, site.symbol, &KernelSite::symbol);
    if (known == sites.end()) {
      sites.push_back(site);
    } else {
      known->gpu_seconds += site.gpu_seconds;
    }
  }
  return worth_explaining(sites, &KernelSite::gpu_seconds);
}

void run_for(CheckRuns& checks, std::string_view what, const std::string& targets,
             os::Command command, double limit, Evidence& row) {
  set_variable(command, explain_variable, fmt::format("{}{}", what, targets));
  Texts texts;
  std::vector<std::vector<LineSamples>> samples(row.profiles.size());
  const auto handle = [&](const Ring::Entry& entry) {
    if (const auto* text = std::get_if<event::Text>(&entry.event)) texts.add(*text);
    const auto* refusal = std::get_if<event::StartUp>(&entry.event);
    if (refusal != nullptr && !texts[refusal->problem].empty())
      row.not_checked = {counters_gap(texts[refusal->problem])};
    if (const auto* some = std::get_if<event::Sampled>(&entry.event))
      samples.at(some->kernel)
          .push_back({texts[some->path], some->line, texts[some->stall], some->count});
    if (const auto* counted = std::get_if<event::Counted>(&entry.event)) {
      Counters read;
      texts[counted->counters].copy(reinterpret_cast<char*>(&read), sizeof read);
      for (const CounterName& counter :
           what == explain_hardware ? hardware_counters() : patched_counters())
        row.profiles.at(counted->kernel).counters.*counter.field = read.*counter.field;
    }
  };
  checks.run(what == explain_lines ? "hot lines" : "counters", command, limit, {.event = handle});
  for (std::size_t i = 0; i < samples.size(); ++i) add_hot_lines(row.profiles[i], samples[i]);
}

}  // namespace

Evidence explain_program(CheckRuns& checks, os::Command command, const ProgramTrace& trace,
                         double limit) {
  Evidence row;
  std::string targets;
  for (const KernelSite& site : choose_kernels(trace)) {
    row.profiles.push_back({site.kernel, site.place});
    targets += fmt::format(" {} {:.0f} {}", site.symbol, site.kernel.blocks, site.kernel.seconds);
  }
  if (targets.empty()) {
    if (!trace.kernels.empty()) row.not_checked = {counters_gap("its kernels are in graphs")};
    return row;
  }
  set_variable(command, "CUDA_INJECTION64_PATH", injected_library());
  for (const std::string_view what : {explain_hardware, explain_patched, explain_lines}) {
    if (row.not_checked.empty()) run_for(checks, what, targets, command, limit, row);
  }
  const auto was_read = [](const Profile& profile) { return profile.counters.cycles > 0; };
  if (std::ranges::none_of(row.profiles, was_read) && row.not_checked.empty())
    row.not_checked = {counters_gap("its kernels were not launched again as they had been")};
  return row;
}

}  // namespace culab
