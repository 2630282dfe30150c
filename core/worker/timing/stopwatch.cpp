#include "worker/timing/stopwatch.hpp"

#include <algorithm>

#include "base/system.hpp"
#include "stats/tick.hpp"
#include "worker/failure.hpp"
#include "worker/kernels.hpp"
#include "worker/timing/settings.hpp"
#include "worker/timing/tracer.hpp"

namespace culab {
namespace {

constexpr const char* timing = "timing";
constexpr std::size_t most_empty_launches = 2000;
constexpr double usual_patience = 2e-3, long_patience = 50e-3;

void launch_empties(std::size_t count, cudaStream_t stream) {
  for (std::size_t i = 0; i < count; ++i) check(launch_empty(stream), timing);
}

/// Gives the latest runs their times.
std::vector<Reading> read_records(const std::vector<Reading>& untimed) {
  synchronize();
  const Trace trace = take_trace();
  const std::vector<TracedRun> runs = find_runs(trace);
  if (runs.size() < untimed.size())
    throw Failure(Symptom::gave_up, "CUPTI lost kernel records. Use 'timer: events'.");

  std::vector<Reading> readings;
  for (std::size_t i = 0; i < untimed.size(); ++i) {
    const TracedRun& run = runs[runs.size() - untimed.size() + i];
    if (run.work.empty())
      throw Failure(Symptom::gave_up,
                    "A timed run launched nothing, so it has no kernel time. Every run must do all "
                    "of the work; if that is on the host, use 'timer: wall'.");
    if (const auto seconds = seconds_of(run))
      readings.push_back({*seconds, untimed[i].gate_gave_up});
  }
  return readings;
}

}  // namespace

Stopwatch::Stopwatch(const Gpu& gpu) : gpu_(gpu), gate_(Place::pinned, sizeof(GateFlags)) {
  check(cudaEventCreate(&start_), timing);
  check(cudaEventCreate(&stop_), timing);
}

std::vector<Reading> Stopwatch::time(const Request& request, const Body& body) {
  std::vector<Reading> readings;
  while (readings.size() < request.runs) readings.push_back(run(request, body));
  return request.conditions.timer == Timer::kernel ? read_records(readings) : readings;
}

void Stopwatch::rehearse(const Request& request, const Body& body) {
  run(request, body);
  synchronize();
}

Reading Stopwatch::run(const Request& request, const Body& body) {
  const Conditions& conditions = request.conditions;
  cudaStream_t stream = gpu_.stream();
  request.before_each();
  if (conditions.cache == Cache::cold) flush_cache();
  if (request.shared_poison) check(launch_fill_shared(*request.shared_poison, stream), timing);
  // Or what was just queued would hide the host's work, as a gate does.
  if (!conditions.gated || conditions.timer == Timer::wall) synchronize();

  const auto whole_body = [&] {
    body(stream);
    if (conditions.drained || conditions.timer == Timer::wall) synchronize();
  };
  if (conditions.timer == Timer::wall) {
    const double start = os::now();
    whole_body();
    return {os::now() - start};
  }
  if (conditions.timer == Timer::kernel) {
    return {.gate_gave_up = behind_gate(request, [&] {
              whole_body();
              check(launch_end_mark(stream), timing);
            })};
  }
  const auto between_events = [&] {
    check(cudaEventRecord(start_, stream), timing);
    whole_body();
    check(cudaEventRecord(stop_, stream), timing);
  };
  Reading reading;
  if (conditions.gated) {
    reading.gate_gave_up = behind_gate(request, between_events);
  } else {
    between_events();
  }
  synchronize();
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start_, stop_), timing);
  reading.seconds = milliseconds * 1e-3;
  return reading;
}

/// By reading. Writing would leave L2 full of lines that the timed run must pay to write back.
void Stopwatch::flush_cache() {
  const auto bytes = static_cast<std::size_t>(2 * gpu_.card().l2_cache);
  if (!eviction_) eviction_.emplace(Place::device, bytes).fill(0);
  release_persisting_lines();
  check(launch_read_all(eviction_->data(), bytes, gpu_.stream()), timing);
}

bool Stopwatch::behind_gate(const Request& request, const std::function<void()>& enqueue) {
  auto* flags = reinterpret_cast<GateFlags*>(gate_.data());
  flags->open = request.conditions.gated ? 0 : 1;
  flags->gave_up = 0;
  check(launch_gate(flags, request.conditions.patient ? long_patience : usual_patience,
                    gpu_.stream()),
        timing);
  enqueue();
  for (const double until = os::now() + request.hold; os::now() < until;) continue;
  flags->open = 1;
  check(cudaStreamSynchronize(gpu_.stream()), "work on the GPU");
  return flags->gave_up != 0;
}

double Stopwatch::typical(const Conditions& conditions, const Body& body) {
  std::vector<Reading> readings = time({conditions, 7}, body);
  std::ranges::sort(readings, {}, &Reading::seconds);
  return readings.empty() ? 0 : readings[readings.size() / 2].seconds;
}

double Stopwatch::time_empty_graph(const Conditions& conditions, std::size_t nodes) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  check(cudaStreamBeginCapture(gpu_.stream(), cudaStreamCaptureModeRelaxed), timing);
  launch_empties(nodes, gpu_.stream());
  check(cudaStreamEndCapture(gpu_.stream(), &graph), timing);
  check(cudaGraphInstantiate(&executable, graph), timing);
  const double seconds = typical(
      conditions, [&](cudaStream_t stream) { check(cudaGraphLaunch(executable, stream), timing); });
  cudaGraphExecDestroy(executable);
  cudaGraphDestroy(graph);
  return seconds;
}

double Stopwatch::tick(Timer timer) {
  double& tick = ticks_[timer];
  if (tick > 0) return tick;
  // Spins that start close together, for a fine timer, and reach several steps of a coarse one.
  long long run = 0;
  const auto spin = [&](cudaStream_t stream) {
    check(launch_spin(8 * run * run, stream), timing);
    ++run;
  };
  rehearse({}, spin);  // The gate would hold up the loading of its code.
  std::vector<double> seconds;
  for (const Reading& reading : time({{timer, Cache::warm, true}, 32}, spin))
    seconds.push_back(reading.seconds);
  return tick = find_tick(seconds);
}

double Stopwatch::launch_floor(Conditions conditions, const Census& census) {
  conditions.cache = Cache::warm;
  const std::size_t wanted = std::max<std::size_t>(1, census.launches + census.copies);
  const std::size_t count = std::min(wanted, most_empty_launches);
  double& floor = floors_[{conditions, census.graph, count}];
  if (floor == 0) {
    floor = census.graph
                ? time_empty_graph(conditions, count)
                : typical(conditions, [&](cudaStream_t stream) { launch_empties(count, stream); });
  }
  return floor * static_cast<double>(wanted) / static_cast<double>(count);
}

}  // namespace culab
