#include "analyse/outline.hpp"

#include <utility>

#include "analyse/answer.hpp"
#include "analyse/view.hpp"
#include "stats/gpu_times.hpp"

namespace culab {

std::string Outline::name_of(const Row& row) const {
  const std::string experiment(row.experiment), variant(row.variant);
  const SubjectInfo& plugin = find_named(run.experiments, experiment)->subject;
  const Strings& names = (row.label.empty() ? varying : unlabelled).at(experiment);
  Strings parts{(variant == experiment ? "" : experiment + ": ") + variant +
                    (row.tuned.empty() ? "" : ", tuned"),
                std::string(row.label), describe_params(plugin, row.params, names),
                std::string(several_gpus ? row.gpu : "")};
  std::erase(parts, "");
  return join(parts, ", ");
}

namespace {

/// Those of repeated runs or else, without intervals, those of its one trace.
void settle_gpu_times(Result& result) {
  if (result.gpu_times || !result.program || !result.program->trace) return;
  if (const auto times = gpu_times_of({&*result.program->trace})) result.gpu_times = *times;
}

/// A warning that speaks of the code, and not of its timing. It counts even if a config accepts it.
bool is_fault(const Finding& finding) {
  return (finding.severity == Severity::warning || !finding.accepted.empty()) &&
         finding.kind != FindingKind::unsteady_time && finding.kind != FindingKind::host_work &&
         finding.kind != FindingKind::debug_build;
}

void note_checks(const Result& row, Outline::Checked& checked) {
  for (const Finding& finding : row.findings) {
    if (!is_fault(finding)) continue;
    add_once(checked.faults, finding.kind == FindingKind::fragile
                                 ? "fragile. " + first_sentence(finding.message)
                                 : std::string(name_of(finding.kind)) + ".");
  }
  for (const Check& check : row.checks) {
    Check& widest = checked.tolerances[check.buffer];
    widest.absolute = std::max(widest.absolute, check.absolute);
    widest.relative = std::max(widest.relative, check.relative);
  }
}

}  // namespace

void slim(Result& result) {
  constexpr std::size_t cases_with_tolerances = 1000;
  settle_gpu_times(result);
  result.metrics = {};
  if (result.case_index >= cases_with_tolerances) result.checks = std::vector<Check>();
  std::string().swap(result.output);
  std::string().swap(result.limit);
  if (result.timing) result.timing->census = {};
  if (result.program) result.program = Observed{.input = result.program->input};
  result.tuning = {};
  std::erase_if(result.findings, [](const Finding& finding) {
    return finding.kind != FindingKind::debug_build && !is_fault(finding);
  });
  result.findings.shrink_to_fit();
}

Outline outline_of(Run run) {
  put_in_order(run);
  Outline outline;
  for (const Experiment& experiment : run.experiments) {
    const View view = view_of(run, experiment);
    outline.varying[experiment.name] = view.varying;
    outline.unlabelled[experiment.name] = view.unlabelled;
    outline.several_gpus |= view.gpus.size() > 1;
  }
  const auto shared = [&](const std::string& text) -> std::string_view {
    return *outline.texts->insert(text).first;
  };
  outline.rows.reserve(run.results.size());
  for (Result& row : std::exchange(run.results, {})) {
    note_checks(row, outline.checked[{row.experiment, row.variant}]);
    const Timing timing = row.timing.value_or(Timing{});
    const auto input = row.program ? row.program->input : std::nullopt;
    const bool debug = find_named(run.experiments, row.experiment)->subject.build.debug ||
                       has_finding(row, FindingKind::debug_build);
    outline.rows.push_back(
        {shared(row.experiment),
         shared(row.variant),
         shared(row.label),
         shared(row.gpu),
         shared(row.card),
         shared(row.message),
         std::move(row.params),
         std::move(row.tuned),
         row.status,
         row.verified,
         row.reference,
         row.expected,
         row.seconds,
         {timing.timer, timing.cache, timing.method, timing.processes > 1,
          timing.processes == 1 && has_many_outliers(timing), timing.samples, timing.resolution},
         row.work.bytes,
         row.work.flops,
         shared(input && input->bytes > 0 ? std::to_string(input->bytes) + " " + input->digest
                                          : ""),
         timing.traced,
         debug});
    if (!row.profiles.empty()) outline.rows.back().counters = row.profiles[0].counters;
    if (!row.program) continue;
    settle_gpu_times(row);
    outline.rows.back().program = Outline::Row::OfProgram{
        row.gpu_times ? std::optional(*row.gpu_times) : std::nullopt, row.output_digests};
  }
  outline.run = std::move(run);
  return outline;
}

}  // namespace culab
