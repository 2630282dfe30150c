#include "subject/program/watch.hpp"

#include <fcntl.h>

#include <map>
#include <utility>

#include "base/capture.hpp"
#include "base/signals.hpp"
#include "base/system.hpp"
#include "fence/kept_run.hpp"
#include "subject/program/output.hpp"

namespace culab {
namespace {

constexpr Capture::Limits kept_output{60, 20, 8192};
constexpr double time_to_stop = 2.5, time_for_quiet_children = 0.2, time_before_a_word = 2;
constexpr double time_to_save = 30;  // After a signal, unless it is in the foreground.
constexpr double time_between_looks_at_disk = 0.05;

bool has_controlling_terminal() {
  return static_cast<bool>(os::Descriptor(::open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC)));
}

class Watcher {
 public:
  Watcher(WatchRequest request, StandardInput& input);

  Watched watch();

 private:
  void start();
  bool listen_until(const std::function<bool()>& condition, double deadline);
  void pass_on_signals();
  void guard_disk();
  void wait_for_children(double deadline);

  [[nodiscard]] bool is_check() const { return is_check_run(request_.order.mode); }
  [[nodiscard]] bool must_end() const;

  WatchRequest request_;
  StandardInput& input_;
  Capture out_{kept_output}, err_{kept_output};
  OutputStreams output_;
  std::optional<Events> events_;
  std::optional<fence::KeptRun> run_;  // Last, so that it ends first.
  fence::News news_;
  Watched watched_;

  std::map<int, unsigned> signals_seen_;
  double pauses_ = 0, kill_at_ = INFINITY, disk_looked_at_ = 0;
  std::uintmax_t least_free_bytes_ = 0;
};

Watcher::Watcher(WatchRequest request, StandardInput& input)
    : request_(std::move(request)),
      input_(input),
      output_(
          request_.foreground,
          [this](std::string_view text) {
            out_.add(text);
            if (request_.listeners.out) request_.listeners.out(text);
          },
          [this](std::string_view text) {
            err_.add(text);
            if (request_.listeners.err) request_.listeners.err(text);
          }) {}

void Watcher::start() {
  fence::Order& order = request_.order;
  if (request_.listeners.event) {
    events_.emplace(order.command, request_.listeners.event);
    order.shared.push_back(events_->folder());
  }
  if (!order.layer.empty()) {
    least_free_bytes_ = space(order.layer).available / 4;
    // LeakSanitizer needs ptrace for itself.
    set_variable(order.command, "LSAN_OPTIONS",
                 variable_of(order.command, "LSAN_OPTIONS") + ":detect_leaks=0");
  }
  order.at_terminal = request_.foreground && has_controlling_terminal();
  if (request_.foreground) os::catch_signals_for_programs();
  for (const int number : os::signals_for_programs)
    signals_seen_[number] = os::times_caught(number);
  signals_seen_[SIGCONT] = os::times_caught(SIGCONT);
  os::throw_if_interrupted();

  const int input = is_check() ? input_.open_for_check_run() : input_.open_for_real_run();
  if (request_.listeners.start) request_.listeners.start();
  watched_.start = os::now();
  run_.emplace(order, std::array{input, output_.their_out(), output_.their_err()});
  output_.close_theirs();
}

void Watcher::pass_on_signals() {
  for (const int number : os::signals_for_programs) {
    const unsigned count = os::times_caught(number);
    if (std::exchange(signals_seen_[number], count) == count) continue;
    run_->pass_on(number);
    if (!os::interrupted() || (request_.foreground && !news_.exit)) continue;
    // A second Ctrl-C ends it at once.
    kill_at_ = std::isinf(kill_at_) ? os::now() + time_to_save : 0;
  }
  watched_.interrupted |= os::interrupted() && !news_.exit;
}

/// What a check run writes goes to the temporary folder, which others need too.
void Watcher::guard_disk() {
  const os::Path& layer = request_.order.layer;
  if (layer.empty() || os::now() - disk_looked_at_ < time_between_looks_at_disk) return;
  disk_looked_at_ = os::now();
  if (space(layer).available <= least_free_bytes_)
    watched_.refused = "write more than fits in " + layer.parent_path().string();
}

bool Watcher::must_end() const {
  return os::now() > kill_at_ || watched_.cut_short || !watched_.refused.empty() ||
         input_.bait_was_taken();
}

/// Tells whether it came true in time. The deadline does not count pauses.
bool Watcher::listen_until(const std::function<bool()>& condition, double deadline) {
  deadline -= pauses_;
  for (double before = os::now(); !condition();) {
    const double now = os::now();
    const unsigned continued = os::times_caught(SIGCONT);
    if (std::exchange(signals_seen_[SIGCONT], continued) != continued) {
      watched_.paused |= !news_.exit;
      pauses_ += now - before;
    }
    before = now;
    if (is_check()) {
      os::throw_if_interrupted();
      guard_disk();
      watched_.cut_short = request_.listeners.seen_enough && request_.listeners.seen_enough();
    } else {
      pass_on_signals();
    }
    if (now > deadline + pauses_ || must_end()) return false;

    const auto& enough = request_.listeners.traced_enough;
    if (enough && enough()) events_->ring().stop_tracing();
    const bool more_events = events_ && events_->pass_on(false), had_input = input_.serve();
    output_.read(news_.all_ended ? -1 : run_->descriptor(), more_events || had_input ? 0 : 1);
    news_ = run_->listen();
  }
  return true;
}

/// As a pipeline does, it waits for those that may still print.
void Watcher::wait_for_children(double deadline) {
  const bool all_must_end = request_.order.mode == fence::Mode::recorded;
  const auto done = [&] { return output_.silent() && (news_.all_ended || !all_must_end); };
  const auto done_or_stopped = [&] { return done() || os::interrupted(); };
  if (!listen_until(done_or_stopped, std::min(deadline, os::now() + time_before_a_word)) &&
      request_.listeners.waits_for_children)
    request_.listeners.waits_for_children();
  const bool finished = listen_until(done_or_stopped, deadline) && !os::interrupted();
  const double patience = os::interrupted() ? time_to_stop : time_for_quiet_children;
  if (listen_until([&] { return news_.all_ended; }, os::now() + patience)) return;
  watched_.children = finished && !is_check() ? Children::left_running : Children::ended;
  if (watched_.children == Children::ended) return;
  if (events_) events_->ring().stop_tracing();
  run_->release();
}

Watched Watcher::watch() {
  start();
  const auto has_ended = [&] { return news_.exit || news_.all_ended; };
  const bool in_time = listen_until(has_ended, watched_.start + request_.limit);
  watched_.end = os::now();
  watched_.timed_out = !in_time && !must_end();
  if (in_time) wait_for_children(watched_.start + pauses_ + request_.limit);
  if (watched_.timed_out && events_) {
    run_->signal_all(stop_signal);
    listen_until(has_ended, os::now() + time_to_stop);
  }
  run_->end();
  news_ = run_->listen();
  // Bounded, since a child that was left running may print for ever.
  for (int i = 0; i < 64 && output_.read(-1, 0);) ++i;
  while (events_ && events_->pass_on(true) && watched_.children != Children::left_running) continue;
  if (!is_check()) input_.end_real_run(news_.typed);

  if (news_.start_error != 0)
    throw std::system_error(news_.start_error, std::generic_category(),
                            "cannot run " + request_.order.command.arguments[0]);
  if (!news_.no_fence.empty())
    news_.refused =
        "start with your files protected from it, which failed (" + news_.no_fence + ")";
  if (watched_.refused.empty()) watched_.refused = news_.refused;
  watched_.exit = news_.exit.value_or(os::Exit{.signal = SIGKILL});
  if (in_time && news_.exit)
    std::tie(watched_.start, watched_.end) = std::pair(news_.start, news_.end);
  watched_.paused |= news_.paused;
  watched_.sought_driver = news_.sought_driver;
  watched_.output_error = output_.error();
  watched_.interrupted |= output_.error() == EPIPE && !watched_.exit.ok();
  watched_.lost_events = events_ && events_->ring().abandoned();
  watched_.out = out_.text();
  watched_.err = err_.text();
  watched_.lines = out_.lines() + (watched_.out.empty() || watched_.out.ends_with('\n') ? 0 : 1);
  return watched_;
}

}  // namespace

bool end_alike(const Watched& left, const Watched& right) {
  if (left.timed_out || right.timed_out) return left.timed_out == right.timed_out;
  return left.exit.code == right.exit.code && left.exit.signal == right.exit.signal;
}

Watched watch(WatchRequest request, StandardInput& input) {
  return Watcher(std::move(request), input).watch();
}

}  // namespace culab
