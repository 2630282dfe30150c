#include "worker/verify/verifier.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "worker/gpu.hpp"
#include "worker/verify/scratch.hpp"

namespace culab {
namespace {

constexpr std::chrono::milliseconds wait_for_late_writes{20};

/// A failure that the first run did not have.
Failure in_later_run(Failure failure) {
  if (is_wrong_result(failure.symptom)) failure.occasion = Occasion::later_run;
  return failure;
}

}  // namespace

Failure late_work() {
  return {Symptom::late_work,
          "Its work went on after it had returned, on another thread, so its time would leave that "
          "work out."};
}

std::uint64_t Verifier::checksum(std::uint64_t id) const {
  return checksum_of(scalars_of(workspace_.buffers[id], duty_.side));
}

/// Those that it writes and that have no expected values: its scratch, or what its check reads.
std::vector<const Buffer*> Verifier::unexpected_buffers() const {
  std::vector<const Buffer*> found;
  for (const std::uint64_t id : duty_.writes) {
    const Buffer& buffer = workspace_.buffers.at(id);
    const bool writable =
        buffer.spec().role == CULAB_OUTPUT || buffer.spec().role == CULAB_IN_PLACE;
    const auto expected = workspace_.expected.find(id);
    if (writable && (expected == workspace_.expected.end() || !expected->second.has_values()))
      found.push_back(&buffer);
  }
  return found;
}

void Verifier::gather_outputs() {
  for (auto& [id, expected] : workspace_.expected) {
    if (!duty_.writes.contains(id) || expected.variant == duty_.variant) continue;
    const Buffer& buffer = workspace_.buffers[id];
    if (expected.has_values()) {
      if (buffer.bytes() > 0) outputs_.emplace_back(buffer, expected, duty_.side);
      continue;
    }
    gaps_.push_back({"reference", fmt::format("The values of '{}'", buffer.name()),
                     "its reference could not run. Use a machine on which the reference can run."});
  }
}

/// A buffer that should stay zero or unchanged is no weakness beside one that takes work.
void Verifier::judge_strength() {
  if (!workspace_.has_inputs()) return;
  std::vector<Strength> strengths;
  strengths.reserve(outputs_.size());
  for (const Output& output : outputs_) strengths.push_back(output.strength());
  const bool has_better = duty_.own_check || std::ranges::count(strengths, Strength::strong) > 0;
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    if (strengths[i] == Strength::loose || (strengths[i] == Strength::trivial && !has_better))
      weaknesses_.push_back(outputs_[i].describe_weakness(strengths[i]));
  }
}

/// Gives the buffers that they came from.
std::set<std::uint64_t> Verifier::give_expected_values() {
  std::set<std::uint64_t> given;
  for (auto& [id, expected] : workspace_.expected) {
    if (expected.variant != duty_.variant) continue;
    const Buffer& source = workspace_.buffers[expected.source];
    expected.copy(scalars_of(source, duty_.side));
    reference_ = true;
    if (const auto nan = outputs_.emplace_back(source, expected, duty_.side).find_expected_nan())
      throw *nan;
    given.insert(expected.source);
  }
  return given;
}

/// A check that asks for no buffer, with no expected values beside it, may have read any.
void Verifier::watch_for_own_check() {
  for (const Buffer* buffer : unexpected_buffers()) {
    const std::uint64_t id = buffer->spec().id;
    if (read_.contains(id) || (read_.empty() && outputs_.empty())) watched_[id] = checksum(id);
  }
}

void Verifier::prepare(Poison poison) {
  for (Buffer& buffer : workspace_.buffers) {
    buffer.restore_if_in_place(duty_.side);
    buffer.poison_guards(duty_.side, byte_of(poison));
    const bool watched = watched_.contains(buffer.spec().id);
    if (watched && buffer.spec().role == CULAB_OUTPUT)
      buffer.region(duty_.side).fill(byte_of(poison));
  }
  for (Output& output : outputs_) output.prepare(poison);
  duty_.prepare(poison);
}

/// The glance comes first, before a thread that is still writing can finish.
void Verifier::check_outputs(bool whole_workspace) {
  duty_.collect();
  const bool looked_right =
      duty_.side == Side::device || std::ranges::all_of(outputs_, &Output::looks_right);
  if (const auto damage =
          whole_workspace ? workspace_.find_damage() : workspace_.find_damage(duty_.side))
    throw *damage;

  for (Output& output : outputs_) {
    const Differences found = output.compare();
    output.record(found);
    if (found.wrong == 0) continue;
    const Failure failure = output.describe(found);
    // In a probe this may be rounding, and another output's may not.
    for (Output& other : outputs_) {
      if (duty_.probe && &other != &output) other.record(other.compare());
    }
    if (!duty_.probe) std::this_thread::sleep_for(wait_for_late_writes);
    if (duty_.side == Side::device) synchronize();
    duty_.collect();
    throw output.compare().wrong < found.wrong ? late_work() : failure;
  }
  if (!looked_right) throw late_work();
}

void Verifier::check_first_run(const Run& run, Poison poison) {
  gather_outputs();
  for (const Output& output : outputs_) {
    if (const auto nan = output.find_expected_nan()) throw *nan;
  }
  std::map<std::uint64_t, std::uint64_t> poisoned;
  for (const Buffer* buffer : unexpected_buffers()) {
    if (buffer->spec().role != CULAB_OUTPUT) continue;
    buffer->region(duty_.side).fill(byte_of(poison));
    poisoned[buffer->spec().id] = checksum(buffer->spec().id);
  }
  prepare(poison_ = poison);
  judge_strength();

  run(poison);
  check_outputs(true);
  read_.clear();
  if (duty_.own_check) duty_.own_check();
  const std::set<std::uint64_t> given = give_expected_values();
  if (duty_.own_check) watch_for_own_check();
  for (const auto& [id, before] : poisoned) {
    if (!watched_.contains(id) && !given.contains(id) && checksum(id) != before)
      scratch_.insert(id);
  }
  checked_runs_ = 1;
}

void Verifier::check_run(const Run& run, Poison poison) {
  prepare(poison);
  run(poison);
  check_outputs(false);
  if (has_watched_changed()) duty_.own_check();
}

bool Verifier::has_watched_changed() const {
  return std::ranges::any_of(
      watched_, [&](const auto& watched) { return checksum(watched.first) != watched.second; });
}

void Verifier::check_later_run(const Run& run) {
  Scratch scratch(duty_.side);
  for (const std::uint64_t id : scratch_) {
    if (!kept_.contains(id)) scratch.wipe(workspace_.buffers[id]);
  }
  const auto poison = static_cast<Poison>((static_cast<std::size_t>(poison_) + 1) % poison_count);
  try {
    check_run(run, poison);
    scratch.put_back_untouched();
  } catch (const Failure& failure) {
    if (!is_wrong_result(failure.symptom) || failure.ruins_worker()) throw in_later_run(failure);
    const std::set<std::uint64_t> untouched = scratch.put_back_untouched();
    if (untouched.empty()) throw in_later_run(failure);
    kept_.insert(untouched.begin(), untouched.end());
    return check_later_run(run);
  }
  poison_ = poison;
  ++checked_runs_;
}

bool Verifier::answers_as_before(const Run& run, const std::function<void()>& change_inputs) {
  prepare(Poison::nan);
  change_inputs();
  try {
    run(Poison::nan);
    duty_.collect();
  } catch (const Failure& failure) {
    if (failure.cuda_error != cudaSuccess) throw;
    return false;  // It objects to these inputs, so it reads them.
  }
  return std::ranges::all_of(outputs_,
                             [](const Output& out) { return out.compare().wrong == 0; }) &&
         !has_watched_changed();
}

bool Verifier::holds_answer() const {
  return has_strong_outputs() &&
         std::ranges::all_of(outputs_, [](const Output& out) { return out.compare().wrong == 0; });
}

bool Verifier::ignores(const MadeUpInputs& inputs, const Run& run) {
  const bool unmoved = answers_as_before(run, [&] { inputs.change_all(0); }) &&
                       answers_as_before(run, [&] { inputs.change_all(1); });
  inputs.put_back();
  return unmoved;
}

bool Verifier::ignores_inputs(const Run& run) {
  if (!has_strong_outputs()) return false;
  const MadeUpInputs inputs(workspace_, duty_.side, true);
  return inputs.covers_all() && ignores(inputs, run);
}

/// One number that only the plugin's check reads may well be a count of errors.
bool Verifier::answer_follows_inputs() const {
  const auto is_array = [&](const auto& watched) {
    return workspace_.buffers[watched.first].spec().count > 1;
  };
  return workspace_.has_inputs() &&
         ((has_strong_outputs() && !std::ranges::all_of(outputs_, &Output::is_fill)) ||
          std::ranges::any_of(watched_, is_array));
}

std::uint64_t Verifier::digest() const {
  std::uint64_t sum = 0;
  for (const Output& output : outputs_) sum = 3 * sum + output.checksum();
  for (const auto& [id, passed] : watched_) sum = 3 * sum + checksum(id);
  return sum;
}

std::vector<Accuracy> Verifier::accuracies() const {
  std::vector<Accuracy> all;
  std::ranges::transform(outputs_, std::back_inserter(all), &Output::accuracy);
  return all;
}

bool Verifier::first_run_ignores_inputs(const Run& run) {
  gather_outputs();
  return ignores_inputs(run);
}

Strings Verifier::kept_scratch() const {
  Strings names;
  for (const std::uint64_t id : kept_) names.push_back("'" + workspace_.buffers[id].name() + "'");
  return names;
}

bool Verifier::has_strong_outputs() const {
  return !outputs_.empty() && weaknesses_.empty() && gaps_.empty();
}

void Verifier::record_checks(Evidence& row) const {
  row.reference = reference_ || duty_.is_reference;
  row.output_checked = !row.reference && (duty_.own_check || has_strong_outputs());
  row.checked_runs = checked_runs_;
  add_evidence(row, {.incidents = weaknesses_, .not_checked = gaps_});
  if (row.seconds && !checks_anything() && gaps_.empty())
    row.not_checked.push_back({"output", "Whether its output is right",
                               "the plugin gives it no expected values and no check."});
  for (const Output& output : outputs_) {
    if (output.check().reference != duty_.variant) row.checks.push_back(output.check());
  }
}

}  // namespace culab
