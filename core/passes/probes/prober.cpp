#include "passes/probes/prober.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "base/system.hpp"
#include "passes/probes/rounding.hpp"

namespace culab {
namespace {

/// For one run in a probe, which should take milliseconds. A library may need a second to load.
constexpr double usual_limit = 2, least_limit_of_hang = 5;

/// A failed assert and an exit are the code's own way to refuse inputs. But the usual macro that
/// checks CUDA's calls exits too.
bool is_refusal(const Evidence& row, const Incident& failure) {
  const bool exited = contains(failure.text, "exited") && !boost::icontains(row.output, "cuda");
  return (failure.symptom == Symptom::process_died &&
          (exited || contains(row.output, "Assertion"))) ||
         contains(failure.text, "cudaErrorAssert") ||
         contains(failure.text, "cudaErrorMemoryAllocation");
}

bool is_own_fault(const Evidence& row, const Incident& failure, const Inputs& inputs) {
  const bool special_values = inputs.pattern != ValuePattern::drawn;
  switch (failure.symptom) {
    case Symptom::cannot_run:
    case Symptom::gave_up:
    case Symptom::not_compiled:
    case Symptom::raised:
    case Symptom::expected_nan: return false;
    // The plugin's check has a tolerance of its own, and some loops run longer on larger values.
    case Symptom::failed_check:
    case Symptom::timed_out: return !special_values;
    default: return !is_refusal(row, failure);
  }
}

std::ptrdiff_t count_empty(const Glimpse& glimpse) {
  return std::ranges::count(glimpse.buffers, 0, &CheckedBuffer::elements);
}

}  // namespace

void Prober::allow(double seconds) {
  deadline_ = os::now() + seconds;
}

double Prober::seconds_left() const {
  return deadline_ - os::now();
}

void Prober::begin_again() {
  history_.clear();
  bench_.executor.start_afresh();
}

Job Prober::job_at(const ProbePoint& point, const Strings& variants, Mode mode) const {
  Job job = bench_.job;
  job.params = point.params;
  job.inputs = point.inputs;
  job.variants = variants;
  job.mode = mode;
  job.census.clear();
  job.title = "trying other sizes and values";
  for (const Evidence& row : bench_.rows) {
    for (const Check& check : row.checks) job.usual_tolerances[check.buffer] = check.relative;
  }
  if (!bench_.experiment.thorough) job.limit = std::min(job.limit, usual_limit);
  bench_.executor.prepare({job.params}, [](std::size_t /*ready*/) {});
  return job;
}

/// Unlike `run_to_end`, it does not try a crash again. Only what is reported gets confirmed.
std::vector<Prober::Row> Prober::run(Job job) {
  std::vector<Row> rows;
  while (!job.variants.empty()) {
    const double start = os::now();
    const Attempt attempt = bench_.run(job);
    last_seconds_ = os::now() - start;
    const double excused = std::min(attempt.compile_seconds, seconds_to_compile_);
    deadline_ += excused;
    seconds_to_compile_ -= excused;
    for (const Evidence& row : attempt.rows) {
      const bool cost_process = attempt.lost || find_incident(row, Symptom::gpu_fault) != nullptr;
      rows.push_back({row, attempt.started.contains(row.variant), cost_process});
      std::erase(job.variants, row.variant);
    }
    if (attempt.rows.empty()) break;
  }
  return rows;
}

std::optional<Glimpse> Prober::survey(const Params& params, double most_elements) {
  if (!has_time()) return std::nullopt;
  Strings variants;
  for (const Evidence& row : bench_.rows) {
    if (find_failure(row) == nullptr) variants.push_back(row.variant);
  }
  Job job = job_at({params, bench_.job.inputs}, variants, Mode::survey);
  job.most_elements = most_elements;
  for (const Row& row : run(job)) {
    const Boxed<Glimpse>& glimpse = row.evidence.glimpse;
    if (glimpse && (glimpse->too_large || find_failure(row.evidence) == nullptr)) return *glimpse;
  }
  return std::nullopt;
}

/// Whatever time is left, since without it a fault would pass for rounding.
std::optional<double> Prober::nudged_value(const Probed& probed, Nudge nudge) {
  Job job = job_at(probed.point, {probed.variant}, Mode::probe);
  for (const Param& param : job.params) {
    const double value = numeric_value(param.value).value_or(0);
    if (value <= count_elements(probed.glimpse)) nudge.terms = std::max(nudge.terms, value);
  }
  job.nudge = nudge;
  const std::vector<Row> rows = run(job);
  if (rows.empty() || !rows[0].evidence.glimpse) return std::nullopt;
  return rows[0].evidence.glimpse->watched;
}

const Probed* Prober::find(const ProbePoint& point, const std::string& variant) const {
  const auto found = std::ranges::find_if(history_, [&](const Probed& probed) {
    return probed.variant == variant && probed.point == point;
  });
  return found != history_.end() ? &*found : nullptr;
}

/// On ordinary values: at the same sizes if it was right there, and otherwise in the base.
const Glimpse& Prober::usual_at(const ProbePoint& point, const std::string& variant) {
  const Probed* ordinary = find({point.params, bench_.job.inputs}, variant);
  return ordinary != nullptr && ordinary->answer == Answer::right ? ordinary->glimpse
                                                                  : base_[variant];
}

Answer Prober::blame(Probed& probed, const Row& row) {
  if (!probed.failure) return Answer::right;
  const Glimpse& usual = usual_at(probed.point, probed.variant);
  // A size in bytes, say, can be too small for one element. That is a size of 0.
  const bool emptied = !usual.buffers.empty() && count_empty(probed.glimpse) > count_empty(usual);
  if (!row.started || emptied || !is_own_fault(row.evidence, *probed.failure, probed.point.inputs))
    return Answer::unclear;
  if (probed.failure->symptom != Symptom::wrong_value) return Answer::wrong;
  for (const Accuracy& output : probed.glimpse.outputs) {
    if (!output.miss ||
        may_be_rounding(probed.glimpse, output, usual.outputs,
                        [&](const Nudge& nudge) { return nudged_value(probed, nudge); }))
      continue;
    probed.failure->text = output.miss->text;
    return Answer::wrong;
  }
  return Answer::unclear;
}

Probed Prober::assess(const ProbePoint& point, const Row& row) {
  Probed probed{.point = point,
                .variant = row.evidence.variant,
                .glimpse = row.evidence.glimpse.value_or({}),
                .cost_process = row.cost_process};
  if (const Incident* failure = find_failure(row.evidence)) probed.failure = *failure;
  probed.answer = blame(probed, row);
  return probed;
}

std::vector<const Probed*> Prober::probe(const ProbePoint& point, const Strings& variants,
                                         double most_elements) {
  Job job = job_at(point, variants, Mode::probe);
  job.most_elements = most_elements;
  if (!variants.empty()) job.usual_infinities = usual_at(point, variants[0]).infinities;
  std::erase_if(job.variants,
                [&](const std::string& variant) { return find(point, variant) != nullptr; });
  if (!has_time() || !domain_(point.params)) job.variants.clear();

  for (const Row& row : run(job)) history_.push_back(assess(point, row));
  static const Probed not_made;
  std::vector<const Probed*> all;
  for (const std::string& variant : variants) {
    const Probed* probed = find(point, variant);
    all.push_back(probed != nullptr ? probed : &not_made);
  }
  return all;
}

const Probed& Prober::probe_one(const ProbePoint& point, const std::string& variant,
                                double most_elements) {
  return *probe(point, {variant}, most_elements)[0];
}

std::vector<Evidence> Prober::perturb(const ProbePoint& point, const Strings& variants) {
  std::vector<Evidence> rows;
  for (Row& row : run(job_at(point, variants, Mode::perturb)))
    rows.push_back(std::move(row.evidence));
  return rows;
}

bool Prober::answer_changes(const ProbePoint& point, const std::string& variant,
                            std::uint64_t digest) {
  Job job = job_at(point, {variant}, Mode::probe);
  for (const int choice : {0, 1}) {
    job.made_up = choice;
    for (const Row& row : run(job)) {
      const Incident* failure = find_failure(row.evidence);
      if (failure != nullptr ? failure->symptom == Symptom::wrong_value ||
                                   failure->symptom == Symptom::failed_check
                             : row.evidence.glimpse.value_or({}).digest != digest)
        return true;
    }
  }
  return false;
}

/// A wrong value must again be more than rounding. Anything else is verified at length, which also
/// tells the shape of a launch that is refused.
std::optional<Incident> Prober::confirm(const Probed& probed) {
  const bool wrong_value = probed.failure && (probed.failure->symptom == Symptom::wrong_value ||
                                              probed.failure->symptom == Symptom::unwritten_value);
  Job job = job_at(probed.point, {probed.variant}, wrong_value ? Mode::probe : Mode::verify);
  job.usual_infinities = usual_at(probed.point, probed.variant).infinities;
  bench_.executor.start_afresh();
  const Evidence& measured = bench_.row_of(probed.variant);
  // The slowest code takes no longer than its measured time allows for, however the size grew.
  constexpr double most_growth = 10'000;
  job.limit = measured.seconds
                  ? std::clamp(most_growth * measured.seconds->estimate,
                               std::min(least_limit_of_hang, bench_.job.limit), bench_.job.limit)
                  : bench_.job.limit;
  for (const Row& row : run(job)) {
    const Probed again = assess(probed.point, row);
    if (again.answer == Answer::wrong) return again.failure;
  }
  return std::nullopt;
}

}  // namespace culab
