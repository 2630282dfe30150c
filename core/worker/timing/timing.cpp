#include "worker/timing/timing.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "stats/sampler.hpp"
#include "worker/steps.hpp"

namespace culab {
namespace {

constexpr double event_drift = 1e-6;    // What events add moves this much between processes.
constexpr double longest_gated = 0.01;  // Past this, the delay of a launch no longer matters.
constexpr double host_batch = 20e-6;    // Shorter host runs are batched, to hide the clock's cost.
constexpr double longest_batched = 200e-6;
constexpr std::size_t record_batch = 12;
constexpr int most_lost_readings = 20;
constexpr double sensor_period = 0.02;
constexpr double trial_time = 0.01;

/// What the variants that are timed in turn have in common.
struct Round {
  Session& session;
  std::size_t variants = 0;
  const VariantState* last_on_device = nullptr;

  /// Buffers are not looked at between timed runs, so damage is a variant's own only if it is
  /// alone.
  void blame(const Failure& damage, VariantState& variant) const {
    if (variants > 1) return session.leave_unblamed(damage);
    session.attempt(
        variant, [&] { throw damage.reworded(std::string("In a timed run: ") + damage.what()); });
  }
};

/// Takes the samples of one variant, and keeps what is learnt on the way.
class Sampling {
 public:
  Sampling(Round& round, VariantState& variant, const TimerChoice& choice)
      : round_(round), session_(round.session), variant_(variant) {
    if (!device()) return;
    session_.attempt(variant, [&] { tick_ = session_.worker.stopwatch().tick(choice.timer); });
    const bool for_itself = !variant.census || !suits_kernel_timer(*variant.census);
    timing_ = {.timer = choice.timer,
               .cache = session_.job.measure.cache,
               .escaped = variant.census && variant.census->unjoined,
               .resolution = choice.timer == Timer::kernel ? tick_ : std::max(tick_, event_drift),
               .neighbour = for_itself ? "" : choice.needs_events,
               .census = variant.census};
    if (!choice.fallback.empty())
      variant.evidence.not_checked = {
          {"census",
           "Work on the host or on other streams, which CUPTI's kernel records would show",
           choice.fallback + ". It was timed with CUDA events, which add some microseconds."}};
  }

  SampleSource source() {
    return {[this] { return sample(); }, tick_};
  }

  void conclude(const Sampled& sampled) {
    session_.attempt(variant_, [&] {
      if (device()) {
        read_sensors();
        timing_.launch_floor = session_.worker.stopwatch().launch_floor(
            variant_.conditions, variant_.census.value_or(Census{}));
      }
      std::ranges::sort(call_seconds_);
      if (!call_seconds_.empty()) timing_.call_seconds = call_seconds_[call_seconds_.size() / 2];
      timing_.samples = sampled.samples;
      timing_.outliers = sampled.estimate.outliers;
      timing_.converged = sampled.converged;
      timing_.throttled = std::min(timing_.throttled, sampled.samples);
      variant_.every_sample_checked = checked_ == runs_;
      variant_.evidence.timing = timing_;
      variant_.evidence.seconds = sampled.estimate.interval;
    });
  }

 private:
  [[nodiscard]] bool device() const { return variant_.side == Side::device; }

  std::optional<double> sample() {
    double seconds = 0;
    std::optional<Failure> damage;
    const bool passed = session_.attempt(variant_, [&] {
      try {
        seconds = take_sample();
      } catch (const Failure&) {
        damage = session_.workspace.find_damage();
        if (!damage) throw;
      }
    });
    if (damage) round_.blame(*damage, variant_);
    if (!passed || damage) return std::nullopt;
    shortest_ = std::min(shortest_, seconds);
    if (shortest_ >= longest_gated) variant_.conditions.gated = false;
    ++runs_;
    return seconds;
  }

  /// The few timed runs of a slow variant are its checked runs too.
  double take_sample() {
    double seconds = 0;
    const auto run = [&](std::optional<Poison> poison) {
      session_.worker.channel.announce_sample(variant_.name());
      seconds = device() ? sample_device(poison) : sample_host(poison.has_value());
    };
    const bool slow = is_slow(session_, std::min(variant_.first_run_seconds, shortest_));
    if (slow && checked_ + 1 < poison_count) {
      variant_.verifier->check_later_run(run);
      ++checked_;
    } else {
      run(std::nullopt);
    }
    return seconds;
  }

  void restore() const { session_.workspace.restore_in_place(variant_.side); }

  double sample_host(bool checked) {
    restore();
    const auto in_place = [](const Buffer& buffer) { return buffer.spec().role == CULAB_IN_PLACE; };
    const bool batched = !checked && shortest_ < session_.job.measure.max_time &&
                         std::ranges::none_of(session_.workspace.buffers, in_place);
    const int batch =
        batched ? static_cast<int>(std::clamp(host_batch / shortest_, 1.0, 1000.0)) : 1;
    const double start = os::now();
    for (int i = 0; i < batch; ++i) session_.run_body(variant_, nullptr);
    return (os::now() - start) / batch;
  }

  double sample_device(std::optional<Poison> poison) {
    for (int tries = 0; unread_.empty(); ++tries) {
      if (tries == most_lost_readings)
        throw Failure(Symptom::gave_up, "CUPTI gives no timestamps. Use 'timer: events'.");
      run_on_device(poison);
    }
    const double seconds = unread_.front();
    unread_.pop_front();
    ++unwatched_;
    if (os::now() - watched_at_ > sensor_period) read_sensors();
    return seconds;
  }

  void run_on_device(std::optional<Poison> poison) {
    Conditions& conditions = variant_.conditions;
    Stopwatch& stopwatch = session_.worker.stopwatch();
    Stopwatch::Request request{.conditions = conditions, .before_each = [this] { restore(); }};
    const auto body = [this](cudaStream_t stream) {
      const double start = os::now();
      session_.run_body(variant_, stream);
      if (session_.functions) call_seconds_.push_back(os::now() - start);
    };

    // A warm cache should hold what this variant left there, and not its neighbour.
    const bool follows_another = std::exchange(round_.last_on_device, &variant_) != &variant_;
    if (conditions.cache == Cache::warm && follows_another && shortest_ < longest_gated && !poison)
      stopwatch.rehearse(request, body);

    if (poison) request.shared_poison = byte_of(*poison);
    const bool batched = conditions.timer == Timer::kernel && conditions.gated &&
                         gate_failures_ == 0 && runs_ >= 2 &&
                         shortest_ < std::min(longest_batched, session_.job.measure.max_time);
    request.runs = batched ? record_batch : 1;
    for (const Reading& reading : stopwatch.time(request, body)) {
      gate_failures_ = reading.gate_gave_up ? gate_failures_ + 1 : 0;
      unread_.push_back(reading.seconds);
    }
    // A body that keeps outlasting the gate waits for the GPU, or launches too much to be queued.
    if (gate_failures_ >= 2) conditions.gated = false;
  }

  /// A reading speaks for the samples since the one before.
  void read_sensors() {
    if (unwatched_ == 0) return;
    const Sensors& sensors = session_.worker.gpu().sensors();
    if (sensors.throttled()) timing_.throttled += unwatched_;
    const double clock = sensors.sm_clock();
    timing_.sm_clock = timing_.sm_clock > 0 ? std::min(timing_.sm_clock, clock) : clock;
    unwatched_ = 0;
    watched_at_ = os::now();
  }

  Round& round_;
  Session& session_;
  VariantState& variant_;
  Timing timing_;
  std::deque<double> unread_;
  std::vector<double> call_seconds_;
  double tick_ = 0;
  double shortest_ = INFINITY;
  double watched_at_ = os::now();
  std::size_t runs_ = 0, checked_ = 0, unwatched_ = 0;
  int gate_failures_ = 0;
};

}  // namespace

Conditions conditions_for(Timer timer, Cache cache, const Boxed<Census>& census) {
  const bool drained = !census || census->unjoined;
  // A gate would hide the host's work, which includes staging a pageable copy, and whatever work
  // does not wait for the stream.
  const bool gated =
      !drained && !census->unordered && !census->pageable && !waits_for_host(*census);
  return {timer, cache, gated, drained};
}

void time_variants(Session& session, const TimerChoice& choice, const Measure& measure) {
  std::vector<VariantState*> timed = session.active_variants();
  std::erase_if(timed, [](const VariantState* variant) { return variant->body.timed == 0; });
  if (timed.empty()) return;
  Round round{session, timed.size()};
  std::deque<Sampling> samplings;
  std::vector<SampleSource> sources;
  sources.reserve(timed.size());
  for (VariantState* variant : timed)
    sources.push_back(samplings.emplace_back(round, *variant, choice).source());

  const auto outcomes = sample_in_turn(sources, measure, os::now);
  if (session.worker.ruined) return;
  if (const auto damage = session.workspace.find_damage()) return round.blame(*damage, *timed[0]);
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    if (const auto& outcome = outcomes[i]) samplings[i].conclude(*outcome);
  }
}

void time_trial(Session& session, const TimerChoice& choice, double limit) {
  const auto is_behind = [&](const VariantState* variant) {
    return variant->evidence.seconds.value_or(Interval{}).estimate > limit;
  };
  if (limit > 0) {
    time_variants(session, choice, {.max_time = 0});
    if (std::ranges::all_of(session.active_variants(), is_behind)) return;
  }
  const Measure& asked = session.job.measure;
  time_variants(session, choice,
                {.precision = asked.precision, .max_time = std::min(asked.max_time, trial_time)});
}

}  // namespace culab
