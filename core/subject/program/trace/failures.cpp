#include "subject/program/trace/failures.hpp"

#include <driver_types.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/units.hpp"
#include "model/cuda_errors.hpp"
#include "trace/actions.hpp"

namespace culab {
namespace {

using event::Action;

constexpr std::size_t most_failures = 50, most_sightings = 20;

std::optional<bool> is_dropped(const event::Call& call, Texts& texts) {
  if (!texts.stack(call.stack).own()) return std::nullopt;
  return drops_result(texts.callers_of(texts[call.function], call.stack));
}

}  // namespace

void FailureBook::call(int process, const event::Call& call, bool freed_before) {
  if (call.error == cudaSuccess) {
    if (gives_work(call.action)) latest_.reset();
    if (call.action != Action::launch) return;
    launched_.insert(call.kernel);
    for (Failure& failure : failures_) failure.found.recovered = true;
  } else if (is_sticky(call.error)) {
    const bool known = std::ranges::count(fault_sightings_, call.stack, &event::Call::stack) > 0;
    if (!known && fault_sightings_.size() < most_sightings) fault_sightings_.push_back(call);
  } else if (call.action == Action::read_error) {
    // Only the latest error is kept, but a program that asks is taken to know of the others.
    for (Failure& failure : failures_)
      failure.found.seen |= failure.process == process && failure.first.error == call.error;
  } else if (call.error != cudaErrorCudartUnloading) {  // A destructor that runs after CUDA's own.
    add_failure(process, call, freed_before);
  }
}

void FailureBook::add_failure(int process, const event::Call& call, bool freed_before) {
  auto known = std::ranges::find_if(failures_, [&](const Failure& failure) {
    return failure.first.stack == call.stack && failure.first.error == call.error;
  });
  if (known == failures_.end()) {
    if (failures_.size() == most_failures) return;
    known = failures_.insert(
        known, {call,
                process,
                {.freed_before = freed_before, .recovered = launched_.contains(call.kernel)}});
  }
  ++known->found.count;
  latest_ = known - failures_.begin();
}

void FailureBook::settle(const event::Settled& settled) {
  if (is_sticky(settled.error) && !has_fault())
    fault_sightings_.push_back({.stack = settled.stack, .error = settled.error});
}

std::vector<FailedCall> FailureBook::failures(Texts& texts) const {
  std::vector<FailedCall> all;
  for (const auto& [call, process, found] : failures_) {
    const bool last = latest_ == all.size();
    FailedCall& failed = all.emplace_back(found);
    failed.place = texts.stack(call.stack).place;
    failed.own = texts.stack(call.stack).own();
    failed.function = texts[call.function];
    failed.error = call.error;
    failed.reason = trimmed(texts[call.reason]);
    failed.dropped = is_dropped(call, texts);
    failed.last = last;
    failed.bytes = static_cast<double>(call.bytes);
    if (call.action != Action::launch) continue;
    failed.kernel = name_launched(texts, call.kernel);
    failed.bad_shape = find_bad_shape(std::to_array(call.grid), std::to_array(call.block));
  }
  return all;
}

std::optional<GpuFault> FailureBook::fault(Texts& texts) const {
  if (!has_fault()) return std::nullopt;
  const auto is_read = [&](const event::Call& call) {
    if (call.function == 0) return false;  // Only the tracer saw it.
    // Where the code does not tell: <<< >>> gives no result, and any other call is trusted.
    return !is_dropped(call, texts).value_or(call.action == Action::launch);
  };
  const event::Call& first = fault_sightings_.front();
  return GpuFault{.error = first.error,
                  .place = texts.stack(first.stack).place,
                  .noticed = std::ranges::any_of(fault_sightings_, is_read)};
}

}  // namespace culab
