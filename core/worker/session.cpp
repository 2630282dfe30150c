#include "worker/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace culab {

Session::Session(WorkerState& worker, const Job& job) : worker(worker), job(job) {
  add_variants();
  for_side(Side::device, [&] { settings_.emplace(worker.gpu().stream()); });
}

void Session::add_variants() {
  worker.modules.trim();
  for (const std::string& name : job.variants) {
    VariantState& variant =
        add(name, on_device(worker.library.info, name) ? Side::device : Side::host);
    if (job.census.contains(name) && variant.side == Side::device)
      variant.census = job.census.at(name);
  }
}

VariantState& Session::add(const std::string& name, Side side) {
  VariantState& variant = all_.emplace_back();
  variant.evidence.variant = name;
  variant.side = side;
  return variant;
}

void Session::send(const VariantState& variant) const {
  if (variant.helper || ended_) return;
  Evidence row = variant.evidence;
  if (is_probe(job.mode)) row.glimpse.emplace(glimpse).digest = variant.digest;
  if (row.glimpse && variant.verifier && !worker.broken)
    row.glimpse->outputs = variant.verifier->accuracies();
  worker.channel.send({.row = std::move(row)});
}

/// A time that was taken before the failure is not one to repeat or to explain.
void Session::send_failure(VariantState& variant, const Incident& incident) const {
  variant.evidence.incidents = {incident};
  variant.evidence.seconds.reset();
  variant.evidence.timing.reset();
  send(variant);
}

void Session::send_results() {
  for (VariantState* variant : active_variants()) {
    if (variant->verifier) variant->verifier->record_checks(variant->evidence);
    send(*variant);
  }
}

void Session::finish() {
  constexpr double least_leaked_share = 0.05;  // Less may be loaded code and the like.
  if (ended_) return;
  if (!executed)
    fail({Symptom::gave_up, "The plugin returned without calling measure or observe."});
  send_results();
  if (may_lack_memory_ && settings_ && !worker.ruined && !is_probe(job.mode)) {
    workspace = {};
    const double taken = worker.gpu().memory_taken();
    if (taken > least_leaked_share * worker.gpu().card().memory) end_.leaked = taken;
  }
  settings_.reset();
  worker.watch_for_sharing();
  end_.traced = worker.traced;
  // A probe's buffers end with it, and what it finds is confirmed in a fresh process.
  if (is_probe(job.mode)) worker.ruined = worker.broken;
  end_.ruined = worker.ruined;
  worker.channel.send({.end = end_});
}

void Session::note_read(const std::string& param) {
  if (current == nullptr || current->helper) {
    read_in_set_up_.insert(param);
  } else if (later_run) {
    read_in_later_runs_.insert(param);
  }
}

/// A value may change only if the variant is known to ask for it anew in every run.
bool Session::can_serve(const Job& next) const {
  const auto may_stand = [&](const Param& param) {
    return includes(job.params, {param}) ||
           (read_in_later_runs_.contains(param.name) && !read_in_set_up_.contains(param.name));
  };
  return next.trial && next.variants == job.variants && next.mode == job.mode &&
         std::ranges::all_of(next.params, may_stand);
}

bool Session::move_to_next_trial() {
  const VariantState& tried = all_.front();
  const bool lacked_memory =
      find_incident(tried.evidence, Symptom::cannot_run) != nullptr && may_lack_memory_;
  if (worker.ruined || !tried.verifier || is_reference(tried) || lacked_memory ||
      !end_.census.empty())
    return false;

  send_results();
  worker.watch_for_sharing();
  worker.channel.send({.end = Message::End{.traced = worker.traced}});
  std::optional<Job> next = worker.channel.next_job();
  if (!next || !can_serve(*next)) {
    worker.channel.put_back(std::move(next));
    ended_ = true;
    return false;
  }
  job = std::move(*next);
  ++earlier_trials_;
  may_lack_memory_ = false;
  const culab_body body = tried.body;
  all_.clear();
  add_variants();
  all_.front().body = body;
  return true;
}

void Session::add_helper(const std::string& name) {
  const auto is_it = [&](const VariantState& variant) { return variant.name() == name; };
  if (std::ranges::any_of(all_, is_it) || (name.empty() && runs_on(Side::device))) return;
  const bool device = name.empty() || on_device(worker.library.info, name);
  VariantState& helper = add(name, device ? Side::device : Side::host);
  helper.helper = true;
  if (!settings_) for_side(Side::device, [&] { settings_.emplace(worker.gpu().stream()); });
  must_set_up_again = !helper.dropped;
}

void Session::begin_again() {
  workspace = {};
  glimpse = {};
  for (VariantState* variant : active_variants()) {
    variant->evidence = {.variant = variant->name()};
    variant->reported_bytes = 0;
  }
  reserved_ = 0;
  must_set_up_again = false;
}

std::vector<VariantState*> Session::active_variants() {
  std::vector<VariantState*> active;
  for (VariantState& variant : all_) {
    if (!variant.dropped && !worker.ruined) active.push_back(&variant);
  }
  return active;
}

std::vector<VariantState*> Session::concerned_variants() {
  return current != nullptr ? std::vector{current} : active_variants();
}

bool Session::is_reference(const VariantState& variant) const {
  const auto its_own = [&](const auto& entry) { return entry.second.variant == variant.name(); };
  return !variant.name().empty() && std::ranges::any_of(workspace.expected, its_own);
}

bool Session::runs_on(Side side) {
  return std::ranges::count(active_variants(), side, &VariantState::side) > 0;
}

void Session::fail_variant(VariantState& variant, const Failure& failure) {
  variant.dropped = true;
  may_lack_memory_ |= failure.short_of_memory || failure.symptom != Symptom::cannot_run;
  send_failure(variant, worker.incident_for(failure));
}

void Session::fail_blamelessly(VariantState& variant, const std::string& reason) {
  if (std::exchange(variant.dropped, true) || variant.helper) return;
  send_failure(variant, {Symptom::gave_up, reason});
}

bool Session::attempt(VariantState& variant, const std::function<void()>& work) {
  if (variant.dropped || worker.ruined) return false;
  current = &variant;
  try {
    if (variant.side == Side::device && settings_)
      settings_->switch_to(fmt::format("{} {}", variant.name(), earlier_trials_));
    work();
  } catch (const Failure& failure) {
    fail_variant(variant, failure);
  } catch (const std::exception& error) {
    fail_variant(variant, {Symptom::gave_up, error.what()});
  }
  current = nullptr;
  return !variant.dropped;
}

void Session::throw_reported() {
  if (const auto failure = std::exchange(reported_, {})) throw *failure;
}

void Session::run_body(const VariantState& variant, cudaStream_t stream) {
  variant.body.run(variant.body.data, stream);
  throw_reported();
}

void Session::run_check(const VariantState& variant) {
  variant.body.check(variant.body.data);
  throw_reported();
}

void Session::fail(const Failure& failure) {
  if (current == nullptr) {
    for (VariantState* variant : active_variants()) fail_variant(*variant, failure);
  } else if (!reported_) {
    reported_ = failure;
  }
}

void Session::for_side(Side side, const std::function<void()>& work) {
  if (!runs_on(side)) return;
  try {
    work();
  } catch (const Failure& failure) {
    for (VariantState* variant : active_variants()) {
      if (variant->side == side) fail_variant(*variant, failure);
    }
  }
}

void Session::defer(VariantState& variant) {
  variant.dropped = true;
  end_.census[variant.name()] = variant.census.value_or(Census{});
}

void Session::leave_unblamed(const Failure& damage) {
  end_.unblamed = damage.what();
  worker.ruined = true;
}

void Session::reserve_host_memory(std::size_t bytes) {
  const double total = reserved_ + static_cast<double>(bytes);
  if (total > 0x1p24 && !available_) available_ = os::available_memory();
  if (available_ && total > 0.9 * *available_) {
    throw Failure(Symptom::cannot_run,
                  fmt::format("Not enough host memory: it needs {}, and {} is free.",
                              format_quantity(total, Unit::bytes),
                              format_quantity(*available_, Unit::bytes)));
  }
  reserved_ = total;
}

}  // namespace culab
