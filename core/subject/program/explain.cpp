// The check runs of a program that read the counters and hot lines of its longest kernels.

#include <fmt/format.h>

#include "subject/program/check_runs.hpp"
#include "subject/program/trace/stacks.hpp"
#include "trace/counter_names.hpp"
#include "trace/hot_lines.hpp"
#include "trace/kernel_of.hpp"

namespace culab {
namespace {

/// One for each kernel, with the time and the launches of all its lines.
std::vector<KernelSite> choose_kernels(const ProgramTrace& trace, const KernelChoice& choice) {
  std::vector<KernelSite> sites;
  for (const KernelSite& site : trace.kernels) {
    if (site.symbol.empty() || site.gpu_seconds == 0) continue;
    if (!choice.kernel.empty() && !goes_by(site.kernel.name, choice.kernel)) continue;
    const auto known = std::ranges::find(sites, site.symbol, &KernelSite::symbol);
    if (known == sites.end()) {
      sites.push_back(site);
    } else {
      known->gpu_seconds += site.gpu_seconds;
      known->launches += site.launches;
    }
  }
  return worth_explaining(sites, &KernelSite::gpu_seconds, choice);
}

template <class Plain>
Plain from_bytes(const std::string& bytes) {
  Plain plain;
  bytes.copy(reinterpret_cast<char*>(&plain), sizeof plain);
  return plain;
}

void run_for(CheckRuns& checks, std::string_view what, const std::string& targets,
             os::Command command, double limit, Evidence& row) {
  set_variable(command, explain_variable, fmt::format("{}{}", what, targets));
  Texts texts;
  std::size_t finished = 0;
  std::vector<std::vector<LineSamples>> samples(row.profiles.size());
  const auto handle = [&](const Ring::Entry& entry) {
    if (const auto* text = std::get_if<event::Text>(&entry.event)) texts.add(*text);
    const auto* refusal = std::get_if<event::StartUp>(&entry.event);
    if (refusal != nullptr && !texts[refusal->problem].empty())
      row.not_checked = {counters_gap(texts[refusal->problem])};
    if (const auto* some = std::get_if<event::Sampled>(&entry.event))
      samples.at(some->kernel)
          .push_back({texts[some->path], some->line, texts[some->stall], some->count, some->kind,
                      texts[some->mark]});
    if (const auto* counted = std::get_if<event::Counted>(&entry.event)) {
      ++finished;
      Profile& profile = row.profiles.at(counted->kernel);
      if (what == explain_lines) return;
      const auto read = from_bytes<Counters>(texts[counted->counters]);
      for (const CounterName& counter :
           what == explain_hardware ? hardware_counters() : patched_counters())
        profile.counters.*counter.field = read.*counter.field;
      take_shape(profile.kernel, from_bytes<Record>(texts[counted->launch]));
    }
  };
  checks.run(what == explain_lines ? "hot lines" : "counters", command, limit,
             {.event = handle, .seen_enough = [&] { return finished >= row.profiles.size(); }});
  for (std::size_t i = 0; i < samples.size(); ++i) add_hot_lines(row.profiles[i], samples[i]);
}

}  // namespace

Evidence explain_program(CheckRuns& checks, os::Command command, const ProgramTrace& trace,
                         const Job& job) {
  Evidence row;
  std::string targets;
  const auto& [name, launch] = job.explained;
  for (const KernelSite& site : choose_kernels(trace, job.explained)) {
    if (launch > site.launches && !trace.partial)
      return {.not_checked = {counters_gap(no_such_launch(site.kernel.name, site.launches))}};
    // With a number, it may be the launch of another line.
    const auto at_one_line =
        std::ranges::count(trace.kernels, site.symbol, &KernelSite::symbol) == 1;
    row.profiles.push_back({site.kernel, launch == 0 || at_one_line ? site.place : SourceLine{}});
    targets += fmt::format(" {} {:.0f} {} {}", site.symbol, launch > 0 ? 0 : site.kernel.blocks,
                           site.kernel.seconds, std::max<std::size_t>(1, launch));
  }
  if (targets.empty()) {
    Strings names;
    for (const KernelSite& site : trace.kernels) names.push_back(site.kernel.name);
    if (!name.empty()) row.not_checked = {counters_gap(no_such_kernel(name, names))};
    return row;
  }
  inject_into_cuda(command);
  set_variable(command, nvdisasm_variable, job.nvdisasm);
  for (const std::string_view what : {explain_hardware, explain_patched, explain_lines}) {
    if (row.not_checked.empty()) run_for(checks, what, targets, command, job.limit, row);
  }
  const auto was_read = [](const Profile& profile) { return profile.counters.cycles > 0; };
  if (std::ranges::none_of(row.profiles, was_read) && row.not_checked.empty())
    row.not_checked = {
        counters_gap("when the program was run again to read the counters, it did not repeat the "
                     "launches of its traced run")};
  return row;
}

}  // namespace culab
