#include "worker/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace culab {
namespace {

constexpr double least_leaked_share = 0.05;  // Less may be loaded code and the like.

}  // namespace

Session::Session(Bench& bench, const Job& job) : bench(bench), job(job) {
  add_variants();
  for_side(Side::device, [&] { settings_.emplace(bench.gpu().stream()); });
}

void Session::add_variants() {
  bench.modules.trim();
  for (const std::string& variant : job.variants) {
    Contender& contender =
        add(variant, on_device(bench.library.info, variant) ? Side::device : Side::host);
    if (job.census.contains(variant) && contender.side == Side::device)
      contender.census = job.census.at(variant);
  }
}

Contender& Session::add(const std::string& variant, Side side) {
  Contender& contender = all_.emplace_back();
  contender.result.variant = variant;
  contender.side = side;
  return contender;
}

void Session::send(const Contender& contender) const {
  if (!contender.helper && !ended_) bench.channel.send({.result = contender.result});
}

void Session::send_results() {
  for (Contender* contender : contenders()) {
    if (contender->verifier) contender->verifier->vouch(contender->result);
    send(*contender);
  }
}

void Session::finish() {
  if (ended_) return;
  if (!executed) fail({Status::error, "The plugin returned without calling measure or observe."});
  send_results();
  if (may_lack_memory_ && settings_ && !bench.ruined) {
    workspace = {};
    const double taken = bench.gpu().memory_taken();
    if (taken > least_leaked_share * bench.gpu().card().memory) end_.leaked = taken;
  }
  settings_.reset();
  bench.watch_for_sharing();
  end_.traced = bench.traced;
  end_.ruined = bench.ruined;
  bench.channel.send({.end = end_});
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
  const Contender& tried = all_.front();
  const bool gave_expected_values = std::ranges::any_of(workspace.expected, [&](const auto& entry) {
    return entry.second.variant == tried.result.variant;
  });
  const bool lacked_memory = tried.result.status == Status::skipped && may_lack_memory_;
  if (bench.ruined || !tried.verifier || gave_expected_values || lacked_memory ||
      !end_.census.empty())
    return false;

  send_results();
  bench.watch_for_sharing();
  bench.channel.send({.end = Message::End{.traced = bench.traced}});
  std::optional<Job> next = bench.channel.next_job();
  if (!next || !can_serve(*next)) {
    bench.channel.put_back(std::move(next));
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

void Session::call_on_helper(const std::string& variant) {
  const auto is_it = [&](const Contender& contender) {
    return contender.result.variant == variant;
  };
  if (std::ranges::any_of(all_, is_it) || (variant.empty() && runs_on(Side::device))) return;
  const bool device = variant.empty() || on_device(bench.library.info, variant);
  Contender& helper = add(variant, device ? Side::device : Side::host);
  helper.helper = true;
  if (!settings_) for_side(Side::device, [&] { settings_.emplace(bench.gpu().stream()); });
  must_set_up_again = !helper.out;
}

void Session::begin_again() {
  workspace = {};
  for (Contender* contender : contenders()) {
    contender->result = {.variant = contender->result.variant};
    contender->reported_bytes = 0;
  }
  reserved_ = 0;
  must_set_up_again = false;
}

std::vector<Contender*> Session::contenders() {
  std::vector<Contender*> in;
  for (Contender& contender : all_) {
    if (!contender.out && !bench.ruined) in.push_back(&contender);
  }
  return in;
}

bool Session::runs_on(Side side) {
  return std::ranges::count(contenders(), side, &Contender::side) > 0;
}

void Session::knock_out(Contender& contender, const Failure& failure) {
  contender.out = true;
  may_lack_memory_ |= failure.short_of_memory || is_failure(failure.status);
  bench.blame(failure, contender.result);
  send(contender);
}

void Session::turn_away(Contender& contender, const std::string& reason) {
  if (std::exchange(contender.out, true) || contender.helper) return;
  condemn(contender.result, Status::error, reason);
  send(contender);
}

bool Session::attempt(Contender& contender, const std::function<void()>& work) {
  if (contender.out || bench.ruined) return false;
  current = &contender;
  try {
    if (contender.side == Side::device && settings_)
      settings_->switch_to(fmt::format("{} {}", contender.result.variant, earlier_trials_));
    work();
  } catch (const Failure& failure) {
    knock_out(contender, failure);
  } catch (const std::exception& error) {
    knock_out(contender, {Status::error, error.what()});
  }
  current = nullptr;
  return !contender.out;
}

void Session::throw_reported() {
  if (const auto failure = std::exchange(reported_, {})) throw *failure;
}

void Session::run_body(const Contender& contender, cudaStream_t stream) {
  contender.body.run(contender.body.data, stream);
  throw_reported();
}

void Session::run_check(const Contender& contender) {
  contender.body.check(contender.body.data);
  throw_reported();
}

void Session::fail(const Failure& failure) {
  if (current == nullptr) {
    for (Contender* contender : contenders()) knock_out(*contender, failure);
  } else if (!reported_) {
    reported_ = failure;
  }
}

void Session::for_side(Side side, const std::function<void()>& work) {
  if (!runs_on(side)) return;
  try {
    work();
  } catch (const Failure& failure) {
    for (Contender* contender : contenders()) {
      if (contender->side == side) knock_out(*contender, failure);
    }
  }
}

void Session::defer(Contender& contender) {
  contender.out = true;
  end_.census[contender.result.variant] = contender.census.value_or(Census{});
}

void Session::leave_unblamed(const Failure& damage) {
  end_.unblamed = damage.what();
  bench.ruined = true;
}

void Session::reserve_host_memory(std::size_t bytes) {
  const double total = reserved_ + static_cast<double>(bytes);
  if (total > 0x1p24 && !available_) available_ = os::available_memory();
  if (available_ && total > 0.9 * *available_) {
    throw Failure(Status::skipped,
                  fmt::format("Not enough host memory: it needs {}, and {} is free.",
                              format_quantity(total, Unit::bytes),
                              format_quantity(*available_, Unit::bytes)));
  }
  reserved_ = total;
}

}  // namespace culab
