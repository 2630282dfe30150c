// trace.json, read as Perfetto reads it.

#include <cmath>
#include <nlohmann/json.hpp>
#include <random>
#include <set>

#include "report/report.hpp"
#include "support/samples.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

struct Slice {
  std::string track;
  std::int64_t start = 0, end = 0;  // In nanoseconds.
};

/// In the order of the file.
std::vector<Slice> slices_of(const Timeline& timeline) {
  Run run = run_of("experiments: [{plugin: demo}]");
  run.results.at(0).program = Observed{.trace = ProgramTrace{.timeline = timeline}};
  const auto document = nlohmann::json::parse(render_trace_events(run));
  std::map<int, std::string> tracks;
  std::vector<Slice> slices;
  for (const auto& event : document.at("traceEvents")) {
    const int track = event.at("tid");
    if (event.at("name") == "thread_name") tracks[track] = event.at("args").at("name");
    if (event.at("ph") != "X") continue;
    const auto nanoseconds = [&](const char* key) {
      return std::llround(event.at(key).get<double>() * 1e3);
    };
    slices.push_back({tracks.at(track), nanoseconds("ts"), nanoseconds("ts") + nanoseconds("dur")});
  }
  return slices;
}

}  // namespace

TEST_CASE("trace.json moves only a span that partly overlaps another") {
  const auto slices = slices_of({{"GPU"},
                                 {"fill"},
                                 {{.start = 0, .end = 4},
                                  {.start = 1, .end = 2},
                                  {.start = 3, .end = 5},
                                  {.start = 4, .end = 6}}});
  Strings tracks;
  for (const Slice& slice : slices) tracks.push_back(slice.track);
  CHECK(tracks == Strings{"GPU", "GPU", "GPU (overlap 1)", "GPU"});
}

TEST_CASE("trace.json keeps every span, and nests them on every track") {
  for (unsigned seed = 0; seed < 100; ++seed) {
    INFO("seed " << seed);
    std::mt19937 random(seed);
    Timeline timeline{{"Host", "GPU"}, {"fill"}};
    std::multiset<std::tuple<std::string, std::int64_t, std::int64_t>> given, written;
    // Few distinct times, so that spans often share an edge, and none in whole nanoseconds.
    const auto any_time = [&] { return 0.3 + static_cast<double>(random() % 30) * 7.37e-9; };
    for (int i = 0; i < 40; ++i) {
      const auto [start, end] = std::minmax({any_time(), any_time()});
      timeline.spans.push_back({.lane = random() % 2, .start = start, .end = end});
      given.emplace(timeline.lanes[timeline.spans.back().lane], std::llround(start * 1e9),
                    std::llround(end * 1e9));
    }

    std::map<std::string, std::vector<Slice>> tracks;
    for (const Slice& slice : slices_of(timeline)) {
      written.emplace(slice.track.substr(0, slice.track.find(" (")), slice.start, slice.end);
      const auto holds_or_precedes = [&](const Slice& earlier) {
        return earlier.end <= slice.start ||
               (earlier.start <= slice.start && slice.end <= earlier.end);
      };
      REQUIRE(std::ranges::all_of(tracks[slice.track], holds_or_precedes));
      tracks[slice.track].push_back(slice);
    }
    REQUIRE(written == given);
  }
}
