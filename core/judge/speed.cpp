// Where the program's own lines lose time.

#include <fmt/format.h>

#include "analyse/causes.hpp"
#include "analyse/peaks.hpp"
#include "judge/rules.hpp"

namespace culab {
namespace {

constexpr std::size_t many = 100, many_round_trips = 4, many_renewals = 20;
constexpr double short_kernel = 5e-6, small_copy = 16 << 10, large_copy = 1 << 20;
constexpr double least_seconds = 0.5e-3, least_share = 0.2;  // Of the GPU's time.

std::string size_text(double bytes) {
  return format_quantity(bytes, Unit::bytes);
}

bool matters(double seconds, const ProgramTrace& trace) {
  return seconds >= least_seconds &&
         seconds >= least_share * (trace.kernel_seconds + trace.copy_seconds);
}

std::optional<Finding> tell_if_slow(const KernelSite& site, const ProgramTrace& trace,
                                    const Card* card) {
  const double each = site.gpu_seconds / static_cast<double>(site.launches);
  if (site.launches >= many && site.host_seconds > 0 && each > 0 && each < short_kernel) {
    return finding_at(
        site.place, FindingKind::launch_bound, Severity::note,
        fmt::format("{} is launched {} and runs for {} each time, which is no more than a launch "
                    "costs. Launching it took {} of the traced run.",
                    site.kernel.name, count_of(site.launches, "time"), time_text(each),
                    time_text(site.host_seconds)),
        "Give each launch more work, or move the loop into the kernel or a CUDA graph.");
  }
  // Kernels that run side by side fill the card together.
  const bool alone = trace.kernel_seconds < 1.5 * trace.shares.kernels;
  if (card == nullptr || !has_small_grid(site.kernel, *card) || !alone || each < short_kernel ||
      !matters(site.gpu_seconds, trace))
    return std::nullopt;
  return finding_at(
      site.place, FindingKind::small_grid, Severity::note,
      fmt::format("{} takes {} on {} of {} threads, so it uses no more than {} of the card's {} "
                  "multiprocessors.",
                  site.kernel.name, time_text(site.gpu_seconds),
                  count_of(static_cast<std::size_t>(site.kernel.blocks), "block"),
                  site.kernel.block, site.kernel.blocks, card->multiprocessors),
      spread_the_work);
}

Finding tell_small_copies(const CopySite& site, double each) {
  const std::string count = format_whole(static_cast<std::int64_t>(site.count));
  const bool between_launches = 2 * site.after_launch > site.count, python = is_python(site.place);
  if (between_launches && site.direction == Direction::to_host) {
    return finding_at(
        site.place, FindingKind::small_copies, Severity::note,
        fmt::format("This line reads {} back from the GPU {} times, between launches. To use each "
                    "value, the host must wait for the GPU, which then has nothing to do.",
                    size_text(each), count),
        python ? "Keep the value in a tensor on the GPU, and call .item() or .cpu() only every so "
                 "many steps."
               : "Keep the value on the GPU, and read it only every so many steps.");
  }
  std::string remedy = "Gather the data into one buffer, and copy that with one call.";
  if (between_launches)
    remedy = python
                 ? "Make the tensor on the GPU with device=, or move all the data before the loop."
                 : "If the values are known beforehand, copy them before the loop. A few can be "
                   "the kernel's arguments.";
  return finding_at(
      site.place, FindingKind::small_copies, Severity::note,
      fmt::format("This line makes {} copies of {} each, and a copy takes microseconds however "
                  "small it is.",
                  count, size_text(each)),
      remedy);
}

std::string remedy_for_pageable(const CopySite& site) {
  if (!is_python(site.place)) return "Allocate the host's buffer with cudaMallocHost.";
  return site.direction == Direction::to_gpu
             ? "Pin the tensor, as DataLoader does with pin_memory=True, and copy it with "
               "non_blocking=True."
             : "Copy it into a tensor that was made once, with pin_memory=True.";
}

std::optional<Finding> tell_if_slow(const CopySite& site, const ProgramTrace& trace) {
  if (site.direction == Direction::fill) return std::nullopt;
  const double each = site.bytes / static_cast<double>(site.count);
  if (site.count >= many && each < small_copy) return tell_small_copies(site, each);
  const bool is_much = each >= large_copy || site.count >= many;
  if (!site.pageable || !is_much || !matters(site.seconds, trace)) return std::nullopt;
  return finding_at(
      site.place, FindingKind::pageable_copy, Severity::note,
      fmt::format("Copying {} of pageable memory takes {}, at {}. The driver must first copy it "
                  "through a pinned buffer, so the host waits even if the copy is asynchronous.",
                  size_text(site.bytes), time_text(site.seconds),
                  format_quantity(site.bytes / site.seconds, Unit::bytes_per_second)),
      remedy_for_pageable(site));
}

std::optional<Finding> tell_if_slow(const MemorySite& site, const ProgramTrace& trace) {
  // A free waits for the GPU, perhaps for all of its work.
  const double gpu = trace.kernel_seconds + trace.copy_seconds;
  const double cost = site.allocating_seconds + std::max(0.0, site.freeing_seconds - gpu);
  if (site.renewals < many_renewals || !matters(cost, trace)) return std::nullopt;
  return finding_at(
      site.place, FindingKind::allocation, Severity::note,
      fmt::format("This memory is freed and allocated again {}, which takes at least {}. All the "
                  "GPU's work takes {}.",
                  count_of(site.renewals, "time"), time_text(cost), time_text(gpu)),
      "Allocate it once, before the loop, and reuse it.");
}

}  // namespace

Findings find_slow_sites(const Standing& standing) {
  const ProgramTrace& trace = trace_in(standing.row);
  Findings findings;
  for (const MemorySite& site : trace.memory) {
    if (!site.own || site.round_trips < many_round_trips) continue;
    findings.push_back(finding_at(
        site.place, FindingKind::managed_thrashing, Severity::note,
        fmt::format("This managed memory went to the GPU and back {}, which moved {}.",
                    count_of(site.round_trips, "time"), size_text(site.moved_bytes)),
        "Leave it alone on the host between kernels, or copy just what the host needs."));
  }
  for (const MemorySite& site : trace.memory) {
    if (const auto finding = tell_if_slow(site, trace); finding && site.own)
      findings.push_back(*finding);
  }
  for (const KernelSite& site : trace.kernels) {
    if (const auto finding = tell_if_slow(site, trace, standing.card); finding && site.own)
      findings.push_back(*finding);
  }
  for (const CopySite& site : trace.copies) {
    if (const auto finding = tell_if_slow(site, trace); finding && site.own)
      findings.push_back(*finding);
  }
  return findings;
}

}  // namespace culab
