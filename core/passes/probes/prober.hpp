// Runs probes: it gives variants other inputs, decides whom to blame, and remembers the answers.
#pragma once

#include <deque>

#include "passes/pass.hpp"
#include "passes/probes/axis.hpp"

namespace culab {

/// The inputs of a probe.
struct ProbePoint {
  Params params;
  Inputs inputs;

  [[nodiscard]] std::int64_t size(const std::string& name) const {
    return std::get<std::int64_t>(find_named(params, name)->value);
  }
  [[nodiscard]] ProbePoint with(const std::string& name, std::int64_t value) const {
    return {with_values(params, {{name, value}}), inputs};
  }

  bool operator==(const ProbePoint&) const = default;
};

/// What one variant did at one point.
struct Probed {
  ProbePoint point;
  std::string variant;
  Answer answer = Answer::unclear;
  std::optional<Incident> failure;  // Whether or not it is to blame.
  Glimpse glimpse;
  bool cost_process = false;  // The failure ended the process.
};

/// Whether the config allows these values together.
using Domain = std::function<bool(const Params&)>;

class Prober {
 public:
  Prober(Bench& bench, Domain domain) : bench_(bench), domain_(std::move(domain)) {}

  /// From now on, probes are made for so many seconds. Later ones are unclear.
  void allow(double seconds);
  [[nodiscard]] double seconds_left() const;
  [[nodiscard]] bool has_time() const { return seconds_left() > 0; }

  /// Forgets all probes so far, and makes the next in a fresh process.
  void begin_again();

  /// Sets the case up as far as `most_elements`, and runs nothing. Nothing if the set-up failed.
  std::optional<Glimpse> survey(const Params& params, double most_elements);

  /// One for each variant. A probe is made only once, and none that has over `most_elements`.
  std::vector<const Probed*> probe(const ProbePoint& point, const Strings& variants,
                                   double most_elements = 0);
  const Probed& probe_one(const ProbePoint& point, const std::string& variant,
                          double most_elements = 0);

  /// A variant's errors here are the measure of its rounding at other sizes.
  void take_as_base(const Probed& probed) { base_[probed.variant] = probed.glimpse; }

  /// A row for each variant, as the worker gave it.
  std::vector<Evidence> perturb(const ProbePoint& point, const Strings& variants);

  /// Of a case that is set up with made-up inputs: whether the variant's answer, or the right one,
  /// is then another than the one with this digest.
  bool answer_changes(const ProbePoint& point, const std::string& variant, std::uint64_t digest);

  /// What goes wrong in a fresh process, if it is the variant's fault.
  std::optional<Incident> confirm(const Probed& probed);

  [[nodiscard]] Job job_at(const ProbePoint& point, const Strings& variants, Mode mode) const;
  [[nodiscard]] const std::deque<Probed>& history() const { return history_; }

  /// What the last job took, in seconds.
  [[nodiscard]] double last_seconds() const { return last_seconds_; }

 private:
  struct Row {
    Evidence evidence;
    bool started = false, cost_process = false;
  };

  [[nodiscard]] const Probed* find(const ProbePoint& point, const std::string& variant) const;
  const Glimpse& usual_at(const ProbePoint& point, const std::string& variant);
  std::vector<Row> run(Job job);
  Probed assess(const ProbePoint& point, const Row& row);
  Answer blame(Probed& probed, const Row& row);
  std::optional<double> nudged_value(const Probed& probed, Nudge nudge);

  Bench& bench_;
  Domain domain_;
  double deadline_ = INFINITY, last_seconds_ = 0;
  // Those that are left, and that do not count against the deadline. torch.compile takes several
  // for each of the first few sizes.
  double seconds_to_compile_ = 30;
  std::deque<Probed> history_;
  std::map<std::string, Glimpse> base_;
};

}  // namespace culab
