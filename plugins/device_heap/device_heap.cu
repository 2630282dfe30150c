// What `new` and `delete` do inside a kernel. Addresses and races are observations of one run.
#include <algorithm>
#include <cstdio>
#include <culab/plugin.cuh>
#include <set>

#include "kernel.cuh"

namespace {

constexpr culab::Int threads{
    "threads", "Threads that allocate", {.value = 1, .min = 1, .max = 65'536}};
constexpr culab::Int rounds{
    "rounds", "Round i allocates n*m + i doubles", {.value = 10, .min = 1, .max = 999}};
constexpr culab::Int n{
    "n", "One factor of the first length", {.value = 2, .min = 1, .max = 1 << 20}};
constexpr culab::Int m{"m", "The other factor", {.value = 3, .min = 1, .max = 1 << 20}};
constexpr culab::Choice pointer{
    "pointer", "Keep the address in a __device__ variable or a local one", "global|local"};
constexpr culab::Flag freeing{"free", "Whether each round ends with delete[]", true};
constexpr culab::Int heap{
    "heap", "Size of the device heap", {.value = 8 << 20, .min = 1 << 20, .unit = culab::bytes}};

constexpr culab::Variant new_in_loop{"new_in_loop",
                                     "Each round allocates a block and writes to it"};

constexpr culab::Metric distinct_addresses{"distinct_addresses",
                                           "Different addresses that new gave"};
constexpr culab::Metric leaked_bytes{"leaked_bytes", "Bytes asked for and never deleted",
                                     culab::bytes};
constexpr culab::Metric failed_allocations{"failed_allocations", "Times that new gave null"};
constexpr culab::Metric rounds_completed{"rounds_completed",
                                         "Rounds in which every thread got its block"};
constexpr culab::Metric overwritten_pointers{
    "overwritten_pointers", "Times that a thread found another's address in the pointer"};
constexpr culab::Metric dirty_blocks{"dirty_blocks", "New blocks that did not start with zero"};

constexpr std::size_t most_threads_shown = 4, most_rows_shown = 12;

using std::to_string;

struct Summary {
  std::set<std::uint64_t> addresses;
  std::set<std::size_t> failed_rounds;
  std::size_t blocks = 0, leaked = 0, failed = 0, overwritten = 0, dirty = 0;
};

Summary summarise(const Plan& plan, const Sighting* sightings) {
  Summary summary;
  for (std::size_t i = 0; i < plan.threads * plan.rounds; ++i) {
    const Sighting& sighting = sightings[i];
    const std::size_t thread = i / plan.rounds, round = i % plan.rounds;
    if (sighting.allocated == 0) {
      ++summary.failed;
      summary.failed_rounds.insert(round);
      continue;
    }
    ++summary.blocks;
    summary.addresses.insert(sighting.allocated);
    summary.leaked += plan.free ? 0 : plan.length(round) * sizeof(double);
    summary.overwritten += sighting.used != sighting.allocated ? 1 : 0;
    summary.dirty += sighting.on_arrival != 0 ? 1 : 0;
    const bool racing = plan.global_pointer && plan.threads > 1;
    culab::require(racing || sighting.read_back == Plan::stamp(thread, round),
                   "A block did not keep what its thread wrote to it.");
  }
  return summary;
}

void explain(const culab::Case& c, const Plan& plan, const Summary& summary) {
  const std::string of_blocks = " of " + to_string(summary.blocks);
  if (summary.failed > 0) {
    c.note("The heap ran out: " + to_string(summary.failed) + " of " +
           to_string(summary.failed + summary.blocks) +
           " allocations gave null. CUDA reports no error for that, so test every pointer.");
  }
  if (summary.overwritten > 0) {
    c.note("In " + to_string(summary.overwritten) + of_blocks +
           " uses, the shared pointer held another thread's address. With delete[], they would all "
           "free that one block. The fix is a local pointer.");
  } else if (plan.global_pointer && plan.threads > 1) {
    c.note("An overwritten pointer was not observed in this run. The threads still race on it.");
  }
  const std::size_t addresses = summary.addresses.size();
  c.note(to_string(summary.blocks) + " blocks got " +
         (addresses == 1 ? "one address" : to_string(addresses) + " addresses") +
         (summary.dirty > 0 ? ", " + to_string(summary.dirty) + " still held old data," : "") +
         " and " + (summary.leaked > 0 ? to_string(summary.leaked) + " bytes" : "nothing") +
         " leaked. " +
         (summary.dirty > 0
              ? "new does not clear memory."
              : "Old data in a new block was not observed, but new does not promise zeros."));
}

std::string format_number(double number) {
  std::string text(32, '\0');
  text.resize(std::snprintf(text.data(), text.size(), "%.9g", number));
  return text;
}

/// Addresses are shown as offsets from the lowest, since the heap's own place means nothing.
void show(const culab::Case& c, const Plan& plan, const Sighting* sightings, std::uint64_t lowest) {
  const std::size_t shown = std::min(plan.threads, most_threads_shown);
  const auto offset = [&](std::uint64_t address) {
    return address == 0 ? "null" : to_string(address - lowest);
  };
  culab::Rows rows{{"Round", "Thread", "Bytes", "Offset from new", "Offset in the pointer",
                    "Value found there", "Value written"}};
  for (std::size_t i = 0; i < std::min(shown * plan.rounds, most_rows_shown); ++i) {
    const std::size_t round = i / shown, thread = i % shown;
    const Sighting& seen = sightings[thread * plan.rounds + round];
    const bool got = seen.allocated != 0;
    rows.push_back({to_string(round), to_string(thread),
                    to_string(plan.length(round) * sizeof(double)), offset(seen.allocated),
                    offset(seen.used), got ? format_number(seen.on_arrival) : "",
                    got ? format_number(Plan::stamp(thread, round)) : ""});
  }
  c.table(rows.size() > plan.threads * plan.rounds ? "Every allocation" : "The first allocations",
          rows);

  for (std::size_t thread = 0; thread < shown && plan.rounds > 1; ++thread) {
    culab::Series series{"Address against round",       "round", "bytes from the lowest address",
                         "thread " + to_string(thread), {},      {}};
    for (std::size_t round = 0; round < plan.rounds; ++round) {
      const std::uint64_t address = sightings[thread * plan.rounds + round].allocated;
      if (address == 0) continue;
      series.x.push_back(static_cast<double>(round));
      series.y.push_back(static_cast<double>(address - lowest));
    }
    c.plot(series);
  }
}

void run(culab::Case& c) {
  culab::check(cudaDeviceSetLimit(cudaLimitMallocHeapSize, c[heap]), "setting the heap's size");
  const auto size = [&](const culab::Int& param) { return static_cast<std::size_t>(c[param]); };
  const Plan plan{size(threads), size(rounds), size(n) * size(m), c[pointer] == "global",
                  c[freeing]};
  const auto sightings = c.output<Sighting>("sightings", plan.threads * plan.rounds);

  const auto report = [&] {
    const Sighting* seen = c.read(sightings);
    const Summary summary = summarise(plan, seen);
    c.metric(distinct_addresses, summary.addresses.size());
    c.metric(leaked_bytes, summary.leaked);
    c.metric(failed_allocations, summary.failed);
    c.metric(rounds_completed, plan.rounds - summary.failed_rounds.size());
    c.metric(overwritten_pointers, summary.overwritten);
    c.metric(dirty_blocks, summary.dirty);
    explain(c, plan, summary);
    if (summary.blocks > 0) show(c, plan, seen, *summary.addresses.begin());
  };
  const unsigned block = std::min<std::size_t>(plan.threads, 256);
  c.observe(report, new_in_loop([&](cudaStream_t stream) {
              if (plan.global_pointer && plan.free && plan.threads > 1) {
                c.note(
                    "A __device__ pointer is one variable for all threads. Each overwrites it with "
                    "its own block, then all can delete the block of the last to write. The fix is "
                    "a local pointer.");
              }
              allocate_in_rounds<<<culab::blocks(plan.threads, block), block, 0, stream>>>(
                  plan, sightings.device);
            }));
}

}  // namespace

// The heap's size is fixed on first use and leaks pile up, so each case gets a fresh process.
CULAB_EXPERIMENT("device_heap", "What new and delete do inside a kernel", run, culab::fresh_process,
                 threads, rounds, n, m, pointer, freeing, heap, new_in_loop, distinct_addresses,
                 leaked_bytes, failed_allocations, rounds_completed, overwritten_pointers,
                 dirty_blocks)
