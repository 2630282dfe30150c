#include "worker/timing/records.hpp"

#include <algorithm>
#include <set>

#include "trace/kernel_of.hpp"

namespace culab {
namespace {

constexpr std::size_t most_kernels = 4;

/// A shorter pause between two calls is what a library or a loop takes to prepare a launch.
constexpr std::int64_t launching_pause = 20'000;

/// Over a long kernel the two clocks drift apart, and a host that sleeps wakes late.
constexpr double clock_drift = 0.02;

/// Each has the shape of its longest launch.
std::vector<Kernel> longest_kernels(std::span<const Record> work) {
  const auto length = [](const Record& record) {
    return std::max(record.start, record.end) - record.start;
  };
  struct Seen {
    const char* symbol;
    const Record* longest;
    std::uint64_t total;
  };
  std::vector<Seen> all;
  for (const Record& record : work) {
    if (record.kernel == nullptr) continue;
    auto seen = std::ranges::find(all, record.kernel, &Seen::symbol);
    if (seen == all.end()) seen = all.insert(seen, {record.kernel, &record, 0});
    if (length(record) > length(*seen->longest)) seen->longest = &record;
    seen->total += length(record);
  }
  while (all.size() > most_kernels) all.erase(std::ranges::min_element(all, {}, &Seen::total));

  std::vector<Kernel> kernels;
  for (const auto& [symbol, longest, total] : all)
    kernels.emplace_back(kernel_of(*longest, symbol)).seconds = static_cast<double>(total) * 1e-9;
  return kernels;
}

Census count_launches(std::span<const Record> work) {
  Census census;
  std::uint64_t to_gpu = 0, to_host = 0;
  for (const Record& record : work) {
    ++(record.copy ? census.copies : census.launches);
    census.bus_copies += record.bytes_to_gpu + record.bytes_to_host > 0 ? 1 : 0;
    to_gpu += record.bytes_to_gpu;
    to_host += record.bytes_to_host;
    census.pageable |= record.pageable;
    census.graph |= record.graph;
  }
  census.kernels = longest_kernels(work);
  census.bus_bytes = static_cast<double>(std::max(to_gpu, to_host));
  return census;
}

struct Span {
  std::int64_t start, end;
};

Span span_of(const auto& timed, std::int64_t shift = 0) {
  return {static_cast<std::int64_t>(timed.start) + shift,
          static_cast<std::int64_t>(timed.end) + shift};
}

/// Seconds of `whole` that lie in gaps between the parts, counting only gaps longer than `least`.
double uncovered(Span whole, std::vector<Span> parts, std::int64_t least) {
  parts.push_back({whole.end, whole.end});
  std::ranges::sort(parts, {}, &Span::start);
  std::int64_t reached = whole.start, total = 0;
  for (const Span& part : parts) {
    const std::int64_t gap = std::min(part.start, whole.end) - reached;
    if (gap > least) total += gap;
    reached = std::max(reached, part.end);
  }
  return static_cast<double>(total) * 1e-9;
}

double busy_seconds(std::span<const Record> work) {
  std::vector<Span> parts;
  for (const Record& record : work) {
    if (record.start != 0) parts.push_back(span_of(record));
  }
  if (parts.empty()) return 0;
  const Span whole{std::ranges::min(parts, {}, &Span::start).start,
                   std::ranges::max(parts, {}, &Span::end).end};
  return static_cast<double>(whole.end - whole.start) * 1e-9 - uncovered(whole, parts, 0);
}

/// The host's side of a run: what lies between the calls that launch its gate and its end mark.
struct Body {
  Span span;
  std::uint32_t thread;
  std::vector<ApiCall> calls;

  [[nodiscard]] bool does(Purpose purpose) const {
    return std::ranges::count(calls, purpose, &ApiCall::purpose) > 0;
  }
};

std::optional<Body> find_body(const Trace& trace, const TracedRun& run) {
  const auto gate = std::ranges::find(trace.calls, run.gate.order, &ApiCall::order);
  const auto mark = std::ranges::find(trace.calls, run.end_mark.order, &ApiCall::order);
  if (gate >= mark || mark == trace.calls.end()) return std::nullopt;
  Body body{{span_of(*gate).end, span_of(*mark).start}, gate->thread, {gate + 1, mark}};
  // Between two polls, the host is waiting too.
  for (std::size_t i = 0; i + 1 < body.calls.size(); ++i) {
    if (body.calls[i].not_ready)
      body.calls[i].end = std::max(body.calls[i].end, body.calls[i + 1].start);
  }
  return body;
}

void add_idle_times(Census& census, const Body& body, const TracedRun& run) {
  // The two clocks can be apart, but the gate ran as soon as it was launched.
  const std::int64_t shift = body.span.start - span_of(run.gate).start;
  const auto idle = [&](Span whole, std::optional<Purpose> except) {
    std::vector<Span> parts;
    for (const Record& record : run.work) parts.push_back(span_of(record, shift));
    for (const ApiCall& call : body.calls) {
      if (call.purpose != except) parts.push_back(span_of(call));
    }
    return uncovered(whole, parts, launching_pause);
  };
  const Span until_done{body.span.start,
                        std::max(body.span.end, span_of(run.end_mark, shift).start)};
  const double own = idle(body.span, {});
  const double allocating = idle(body.span, Purpose::allocate) - own;
  const double in_stream = idle(until_done, Purpose::wait) - own;

  const auto counted = [](double seconds) { return seconds > least_host_work ? seconds : 0; };
  const bool callbacks = body.does(Purpose::callback);
  census.host_seconds = counted(callbacks ? own + in_stream : own);
  census.allocation_seconds = counted(allocating);
  census.unrecorded_seconds =
      callbacks || in_stream < clock_drift * census.gpu_seconds ? 0 : counted(in_stream);
}

bool outlasts_stream(const TracedRun& run) {
  return std::ranges::any_of(run.work, [&](const Record& record) {
    return record.stream != run.gate.stream && run.end_mark.end != 0 &&
           record.end > run.end_mark.end;
  });
}

/// Whether the last work on some other stream is followed by nothing that could wait for it. The
/// default stream waits for others, and a graph, or a kernel that launches kernels, joins its own.
bool lacks_join(const Trace& trace, const TracedRun& run, const Body& body) {
  std::uint32_t last_loose = 0, last_join = 0;
  for (const Record& record : run.work) {
    const bool ordered =
        record.graph || record.stream == run.gate.stream || record.stream == trace.default_stream;
    if (!ordered &&
        std::ranges::equal_range(run.work, record.order, {}, &Record::order).size() == 1)
      last_loose = record.order;
    if (record.stream == trace.default_stream) last_join = record.order;
  }
  for (const ApiCall& call : body.calls) {
    if (call.purpose != Purpose::launch && call.purpose != Purpose::callback)
      last_join = std::max(last_join, call.order);
  }
  return last_loose > last_join;
}

}  // namespace

Purpose purpose_of(std::string_view function) {
  const auto has_any = [&](auto... parts) { return (contains(function, parts) || ...); };
  if (has_any("Synchronize", "StreamQuery", "EventQuery")) return Purpose::wait;
  if (has_any("WaitEvent")) return Purpose::join;
  if (has_any("Malloc", "Alloc", "Free", "HostRegister", "HostUnregister"))
    return Purpose::allocate;
  return has_any("HostFunc", "AddCallback") ? Purpose::callback : Purpose::launch;
}

std::vector<TracedRun> find_runs(const Trace& trace) {
  std::vector<TracedRun> runs;
  const Record* gate = nullptr;
  for (const Record& record : trace.records) {
    if (record.kernel == nullptr) continue;
    if (contains(record.kernel, gate_name)) gate = &record;
    if (gate == nullptr || !contains(record.kernel, end_mark_name)) continue;
    runs.push_back({*gate, record, {gate + 1, &record}});
    gate = nullptr;
  }
  return runs;
}

std::optional<double> seconds_of(const TracedRun& run) {
  const auto stamped = [](const Record& record) {
    return record.start != 0 && record.end >= record.start;
  };
  if (run.work.empty() || !std::ranges::all_of(run.work, stamped)) return std::nullopt;
  const auto start = std::ranges::min(run.work, {}, &Record::start).start;
  const auto end = std::ranges::max(run.work, {}, &Record::end).end;
  return static_cast<double>(end - start) * 1e-9;
}

Census take_census(const Trace& trace, const TracedRun& run) {
  Census census = count_launches(run.work);
  census.gpu_seconds = busy_seconds(run.work);
  census.unjoined = outlasts_stream(run);
  const bool stamped = run.gate.start != 0 && (run.work.empty() || seconds_of(run));
  if (const auto body = find_body(trace, run)) {
    census.unjoined |= lacks_join(trace, run, *body);
    census.waits = body->does(Purpose::wait) || census.bus_copies > 0;
    if (stamped) add_idle_times(census, *body, run);
  }
  return census;
}

bool uses_other_streams(const TracedRun& run) {
  return std::ranges::any_of(
      run.work, [&](const Record& record) { return record.stream != run.gate.stream; });
}

void add_stream_order(Census& census, const TracedRun& run) {
  constexpr auto margin = static_cast<std::uint64_t>(gate_hold / 4 * 1e9);
  census.unordered = std::ranges::any_of(run.work, [&](const Record& record) {
    return record.stream != run.gate.stream && record.start != 0 &&
           record.start + margin < run.gate.end;
  });
  census.unjoined |= outlasts_stream(run);
}

bool has_late_launch(const Trace& trace, const TracedRun& run) {
  const auto body = find_body(trace, run);
  if (!body) return false;
  std::set<std::uint32_t> late;
  for (const ApiCall& call : trace.calls) {
    if (call.thread != body->thread && span_of(call).end > body->span.end) late.insert(call.order);
  }
  return std::ranges::any_of(trace.records,
                             [&](const Record& record) { return late.contains(record.order); });
}

}  // namespace culab
