// Runs memcheck and racecheck on a small case. A tool takes half a second to start, so the variants
// share one run, and are taken apart only if it complains.

#include <algorithm>

#include "passes/probes/hunt.hpp"
#include "passes/races.hpp"
#include "passes/sanitizer.hpp"

namespace culab {
namespace {

constexpr double slowdown = 100;

/// Unasked, the tool is believed only where it is sure, and of the user's own code.
std::vector<Complaint> proofs_in(const Sanitized& watched) {
  std::vector<Complaint> proofs = watched.diagnosis.value_or(Diagnosis{}).complaints;
  std::erase_if(proofs, [](const Complaint& complaint) {
    return !is_proof(complaint) || (complaint.kind == FindingKind::race && complaint.foreign);
  });
  return proofs;
}

Sanitized watch(Hunt& hunt, const ProbePoint& point, const Strings& variants, SanitizerTool tool) {
  return watch_with_sanitizer(hunt.bench, hunt.prober.job_at(point, variants, Mode::bare),
                              {tool, hunt.limit_under_tool(), "--thorough gives it longer."});
}

/// One past a round size, there is one more tile, and the last block is nearly empty.
ProbePoint awkward_point(Hunt& hunt, const Strings& variants) {
  ProbePoint point = hunt.base;
  for (const SizeAxis& axis : hunt.layout.sizes) {
    const std::int64_t value = point.size(axis.name);
    if (value == 0 || value / axis.step % 2 != 0) continue;
    const std::int64_t beside = value + (value < axis.most ? axis.step : -axis.step);
    if (!axis.allows(beside)) continue;
    const ProbePoint odd = point.with(axis.name, beside);
    const auto has_lead = [&](const Lead& lead) { return lead.param == axis.name; };
    if (std::ranges::any_of(hunt.leads, has_lead)) continue;
    if (std::ranges::all_of(hunt.prober.probe(odd, variants),
                            [](const Probed* probed) { return probed->answer == Answer::right; }))
      point = odd;
  }
  return point;
}

class ToolRun {
 public:
  ToolRun(Hunt& hunt, ProbePoint point, SanitizerTool tool)
      : hunt_(hunt), point_(std::move(point)), tool_(tool) {}

  void check(Strings variants) {
    if (variants.empty()) return;
    const Sanitized watched = watch(hunt_, point_, variants, tool_);
    const std::vector<Complaint> proofs = proofs_in(watched);
    if (proofs.empty() || watched.attempt.started.empty()) return note_outcome(variants, watched);
    if (variants.size() == 1) return blame(variants[0], proofs);

    Strings suspects = variants;
    std::erase_if(suspects, [&](const std::string& variant) {
      return !may_launch(hunt_.bench.row_of(variant), [&](const Kernel& kernel) {
        return kernel.name == shorten_kernel_name(proofs[0].kernel);
      });
    });
    for (const std::string& variant : suspects.empty() ? variants : suspects) check({variant});
    std::erase_if(variants, [&](const std::string& variant) { return has(suspects, variant); });
    if (!suspects.empty()) check(variants);
  }

 private:
  void note_outcome(const Strings& variants, const Sanitized& watched) {
    const Attempt& attempt = watched.attempt;
    const bool out_of_time = attempt.lost && attempt.lost->symptom == Symptom::timed_out;
    for (const std::string& variant : variants) {
      Evidence& seen = hunt_.seen[variant];
      if (!watched.gap ||
          (out_of_time && attempt.started.contains(variant) && attempt.running != variant)) {
        seen.probing->tools.push_back(tool_);
        seen.probing->sanitized = hunt_.sizes_at(point_);
      } else {
        seen.not_checked.push_back(*watched.gap);
        seen.not_checked.back().optional = out_of_time;
      }
    }
  }

  /// A fault that the measured case has too makes the row wrong.
  void blame(const std::string& variant, const std::vector<Complaint>& proofs) {
    const ProbePoint measured{hunt_.bench.job.params, hunt_.bench.job.inputs};
    const std::vector<Complaint> there =
        point_ == measured ? proofs : proofs_in(watch(hunt_, measured, {variant}, tool_));
    Evidence& seen = hunt_.seen[variant];
    if (!there.empty()) return seen.diagnoses.push_back({tool_, there});
    seen.probing->triggers.push_back(
        {.sizes = hunt_.sizes_at(point_), .inputs = point_.inputs, .complaint = proofs[0]});
  }

  Hunt& hunt_;
  ProbePoint point_;
  SanitizerTool tool_;
};

}  // namespace

bool may_launch(const Evidence& row, const std::function<bool(const Kernel&)>& is_such) {
  const Census census = row.timing ? row.timing->census.value_or(Census{}) : Census{};
  return census.launches + census.copies == 0 || census.kernels.size() < census.launches ||
         std::ranges::any_of(census.kernels, is_such);
}

void probe_with_sanitizer(Hunt& hunt, const Strings& variants) {
  const Experiment& experiment = hunt.bench.experiment;
  Strings on_gpu = variants;
  std::erase_if(
      on_gpu, [&](const std::string& variant) { return !on_device(experiment.subject, variant); });
  if (on_gpu.empty()) return;
  if (experiment.subject.python && !hunt.thorough()) {
    for (const std::string& variant : on_gpu)
      hunt.seen[variant].not_checked.push_back(
          {sanitizer_check, "Races, and reads out of bounds that change no output",
           "each tool that finds them must start Python anew, which takes seconds. --thorough runs "
           "them.",
           true});
    return;
  }
  const ProbePoint point = awkward_point(hunt, hunt.variants);
  const bool is_measured = point.params == hunt.bench.job.params;

  // Those that have shown no fault yet, that the check is of use to, and that would not take long.
  const auto choose = [&](Gap gap, const auto& needs_it) {
    gap.why =
        "the check would take long, and the case has no size parameter that culab could reduce. "
        "--thorough looks for "
        "them.";
    gap.optional = true;
    Strings chosen;
    for (const std::string& variant : on_gpu) {
      const Evidence& row = hunt.bench.row_of(variant);
      Evidence& seen = hunt.seen[variant];
      if (has_sanitizer_fault(seen) || !seen.probing->triggers.empty() || !needs_it(row)) continue;
      if (is_measured && row.seconds &&
          slowdown * row.seconds->estimate > hunt.limit_under_tool() && !hunt.thorough()) {
        seen.not_checked.push_back(gap);
      } else {
        chosen.push_back(variant);
      }
    }
    return chosen;
  };
  const auto run_tool = [&](SanitizerTool tool, const auto& needs_it) {
    ToolRun(hunt, point, tool).check(choose(sanitizer_gap(tool, ""), [&](const Evidence& row) {
      const bool done =
          is_measured && std::ranges::count(row.diagnoses, tool, &Diagnosis::tool) > 0;
      return !done && needs_it(row);
    }));
  };
  const auto always = [](const Evidence& /*row*/) { return true; };

  run_tool(SanitizerTool::memcheck, always);
  const Strings hand_over = probe_for_races(hunt, point, choose(races_gap(""), always));
  run_tool(SanitizerTool::racecheck, [&](const Evidence& row) {
    for (const std::string& name : hand_over) {
      if (!may_launch(row, [&](const Kernel& kernel) { return kernel.name == name; })) continue;
      hunt.seen[row.variant].not_checked.push_back(hand_over_gap(name));
      return false;
    }
    return may_launch(row, [](const Kernel& kernel) { return kernel.shared_bytes > 0; });
  });
}

std::optional<Complaint> locate_fault(Hunt& hunt, const ProbePoint& point,
                                      const std::string& variant) {
  if (!on_device(hunt.bench.experiment.subject, variant)) return std::nullopt;
  const Sanitized watched = watch(hunt, point, {variant}, SanitizerTool::memcheck);
  const std::vector<Complaint> proofs = proofs_in(watched);
  if (proofs.empty() || watched.attempt.started.empty()) return std::nullopt;
  return proofs[0];
}

}  // namespace culab
