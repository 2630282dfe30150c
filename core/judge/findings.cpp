#include "judge/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analyse/answer.hpp"
#include "analyse/ceilings.hpp"
#include "judge/rules.hpp"

namespace culab {
namespace {

constexpr std::size_t most_distinct = 50;
constexpr double least_host_share = 0.02;  // Thousands of launches add up some pauses by chance.
constexpr double least_staged_bytes = 64 << 10;  // Less costs next to nothing to stage.

void add_timing_findings(Result& result, const Timing& timing, double seconds, const Card& card) {
  const auto add = [&](FindingKind kind, Severity severity, const std::string& message,
                       const std::string& remedy) {
    result.findings.push_back({kind, severity, message, remedy, Origin::timing});
  };
  if (const auto ceiling = find_broken_ceiling(result, card)) {
    add(FindingKind::impossible_rate, Severity::warning,
        fmt::format(
            "The rate is above what the hardware allows: {}, where {} can reach at most {}.",
            format_quantity(ceiling->rate, ceiling->unit), ceiling->what,
            format_quantity(ceiling->most, ceiling->unit)),
        "The compiler may have dropped work, or the plugin overstates it.");
  }
  if (timing.escaped) {
    const bool waited_for = timing.census && timing.census->unjoined;  // Not by method 1.
    add(FindingKind::escaped_work, Severity::warning,
        fmt::format(
            "Work ran on another stream without being joined to the variant's own, so {}.",
            waited_for ? "culab had to wait for the whole GPU to time it" : "the time may miss it"),
        "Join the streams with events.");
  }

  const Census census = timing.census.value_or(Census{});
  if (census.pageable && census.bus_bytes >= least_staged_bytes) {
    add(FindingKind::pageable_copy, Severity::note,
        "The GPU cannot reach pageable memory, so the host first copies it through a pinned buffer "
        "of the driver's.",
        "Allocate it with cudaMallocHost.");
  }
  const std::string share =
      timing.timer == Timer::kernel
          ? "which kernel records can leave out"
          : fmt::format(
                "which counts in its time: the GPU works for {}, or {} of it",
                time_text(census.gpu_seconds),
                format_quantity(std::min(1.0, census.gpu_seconds / seconds), Unit::percent));
  // Tracing slows the host, so the time itself must bear the census out.
  const double idle = timing.timer == Timer::kernel ? INFINITY : seconds - census.gpu_seconds;
  const auto matters = [&](double pause) {
    return std::min(idle, pause) > std::max(least_host_work, least_host_share * seconds);
  };
  if (matters(census.host_seconds)) {
    add(FindingKind::host_work, Severity::warning,
        fmt::format("A run spends {} in work of its own on the host, {}.",
                    time_text(std::min(idle, census.host_seconds)), share),
        "Move what need not be timed to the set-up.");
  }
  if (matters(census.allocation_seconds)) {
    add(FindingKind::allocation, Severity::note,
        fmt::format("A run spends {} allocating and freeing memory, {}.",
                    time_text(std::min(idle, census.allocation_seconds)), share),
        "Allocate in the set-up, or with cudaMallocAsync.");
  }
}

/// Version 1 stored only the pass.
FindingKind kind_of(const Complaint& complaint, SanitizerPass pass) {
  if (complaint.kind) return *complaint.kind;
  switch (pass) {
    case SanitizerPass::leaks: return FindingKind::leak;
    case SanitizerPass::racecheck: return FindingKind::race;
    case SanitizerPass::initcheck: return FindingKind::uninitialised;
    default: return FindingKind::gpu_fault;
  }
}

Finding finding_from(const Complaint& complaint, SanitizerPass pass, Status status) {
  const FindingKind kind = kind_of(complaint, pass);
  const bool fatal = is_failure(status) && !complaint.doubtful &&
                     (pass == SanitizerPass::memcheck || is_fault(complaint));
  const auto plain = [](std::string_view text) { return std::string(text); };
  const SourceLine place = line_of(complaint);
  return {.kind = kind,
          .severity = fatal ? Severity::error : Severity::warning,
          .message = fmt::format("{}. compute-sanitizer ({}) reported it {}.",
                                 describe_complaint(complaint, {plain, plain}), name_of(pass),
                                 complaint.count > 1 ? count_of(complaint.count, "time") : "once"),
          .remedy = remedy_for(kind),
          .origin = Origin::sanitizer,
          .file = place.file,
          .line = place.line,
          .source = complaint.source};
}

void add_sanitizer_findings(Result& result) {
  for (const Diagnosis& diagnosis : result.diagnoses) {
    for (const Complaint& complaint : diagnosis.complaints) {
      const Finding finding = finding_from(complaint, diagnosis.pass, result.status);
      const auto repeats_it = [&](const Finding& known) {  // The pass for leaks is memcheck too.
        return known.kind == finding.kind && known.file == finding.file &&
               known.line == finding.line && finding.line > 0;
      };
      if (std::ranges::none_of(result.findings, repeats_it)) result.findings.push_back(finding);
    }
  }
  const Diagnosis* failed = find_incomplete(result.diagnoses);
  if (result.status == Status::ok && failed != nullptr) {
    result.findings.push_back(
        {FindingKind::unchecked, Severity::warning,
         fmt::format("The sanitizer's {} did not run to its end, so it vouches for nothing.",
                     name_of(failed->pass)),
         failed->problem, Origin::sanitizer});
  }
}

}  // namespace

void derive_findings(Result& result, const Card* card) {
  std::erase_if(result.findings,
                [](const Finding& finding) { return finding.origin != Origin::verification; });
  if (card != nullptr && result.seconds && result.timing)
    add_timing_findings(result, *result.timing, result.seconds->estimate, *card);
  add_sanitizer_findings(result);
  result.findings = worst_first(result.findings);
}

void note_debug_build(const Experiment& experiment, Result& result) {
  if (!experiment.subject.build.debug || !result.seconds ||
      has_finding(result, FindingKind::debug_build))
    return;
  result.findings.push_back(
      {FindingKind::debug_build, Severity::warning,
       "A debug build was timed, which can be many times slower.",
       "Build with -O3 and without -G. -lineinfo gives lines and costs nothing.",
       Origin::compiler});
  result.findings = worst_first(result.findings);
}

std::string advice_for(const Finding& finding) {
  return finding.accepted.empty() ? finding.remedy : "The config accepts this: " + finding.accepted;
}

void apply_acceptances(const Experiment& experiment, Result& result) {
  for (const Acceptance& acceptance : experiment.accept) {
    if (!acceptance.variant.empty() && acceptance.variant != result.variant) continue;
    for (Finding& finding : result.findings) {
      if (finding.kind != acceptance.finding || finding.severity != Severity::warning ||
          (acceptance.line != 0 && acceptance.line != finding.line))
        continue;
      finding.severity = Severity::note;
      finding.accepted = acceptance.why;
    }
    result.findings = worst_first(result.findings);
  }
}

std::vector<Finding> worst_first(const std::vector<Finding>& findings) {
  std::vector<Finding> ordered;
  for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
    std::ranges::copy_if(findings, std::back_inserter(ordered),
                         [&](const Finding& finding) { return finding.severity == severity; });
  }
  return ordered;
}

std::vector<Sighting> distinct_findings(const View& view) {
  std::vector<Sighting> all;
  for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
    for (const Result& result : view.rows) {
      for (const Finding& finding : result.findings) {
        if (finding.severity != severity) continue;
        const auto known = std::ranges::find_if(all, [&](const Sighting& sighting) {
          const Finding& other = *sighting.finding;
          return other.kind == finding.kind && other.severity == severity &&
                 other.file == finding.file && other.line == finding.line &&
                 sighting.rows.back() != &result;
        });
        if (known != all.end()) {
          known->rows.push_back(&result);
        } else if (all.size() < most_distinct) {
          all.push_back({&finding, {&result}});
        }
      }
    }
  }
  return all;
}

std::string remedy_for(FindingKind kind) {
  switch (kind) {
    case FindingKind::out_of_bounds:
      return "Test the pointer, and each index against its array's size.";
    case FindingKind::double_free: return "Let one thread free each block, once.";
    case FindingKind::uninitialised: return "Set the memory before reading it.";
    case FindingKind::race: return "Put __syncthreads() or __syncwarp() between the two accesses.";
    case FindingKind::leak: return "Free what is allocated.";
    default: return "";
  }
}

}  // namespace culab
