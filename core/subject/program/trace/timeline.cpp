#include "subject/program/trace/timeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <utility>

namespace culab {
namespace {

using Track = TimelineBuilder::Track;

constexpr std::size_t most_lanes = 16;
constexpr int all_others = INT_MAX;  // The process of a lane that holds what the rest would.
constexpr std::uint64_t least_grain = 1000;

std::string name_lane(const Track& track, std::size_t number, bool alone) {
  if (track.kind == Track::managed) return "Managed memory";
  if (track.kind == Track::imports) return "Host, imports";
  if (track.kind == Track::ranges)
    return alone ? "Host, NVTX" : fmt::format("Host, NVTX level {}", number);
  const bool thread = track.kind == Track::thread;
  if (track.process == all_others) return thread ? "Host, other threads" : "GPU, other streams";
  if (alone) return thread ? "Host" : "GPU";
  return fmt::format("{} {}", thread ? "Host, thread" : "GPU, stream", number);
}

}  // namespace

void TimelineBuilder::add(Track track, const Span& span) {
  const bool has_many = track.kind == Track::thread || track.kind == Track::stream;
  if (has_many && lanes_.size() >= most_lanes && !lanes_.contains(track))
    track = {track.kind, all_others};
  append(lanes_[track], span);
  while (spans_ > most_spans_) {
    grain_ = std::max(least_grain, 2 * grain_);
    spans_ = 0;
    for (auto& [ignored, lane] : lanes_) {
      std::ranges::sort(lane, {}, &Span::start);
      for (const Span& old : std::exchange(lane, {})) append(lane, old);
    }
  }
}

void TimelineBuilder::append(std::vector<Span>& lane, const Span& span) {
  if (!lane.empty()) {
    Span& last = lane.back();
    const std::uint64_t start = std::min(last.start, span.start),
                        end = std::max(last.end, span.end);
    if (end - start <= grain_) {
      const Use use = span.end - span.start > last.end - last.start ? span.use : last.use;
      last = {last.name == span.name ? last.name : Name{0, "several"}, use, start, end,
              last.count + span.count};
      return;
    }
  }
  lane.push_back(span);
  ++spans_;
}

Timeline TimelineBuilder::finish(std::uint64_t start, const Texts& texts) const {
  const auto since_start = [&](std::uint64_t time) {
    return static_cast<double>(std::max(time, start) - start) / 1e9;
  };
  std::map<Track::Kind, std::size_t> totals, numbers;
  for (const auto& [track, spans] : lanes_) ++totals[track.kind];

  Timeline timeline;
  std::map<Name, std::size_t> indices;
  for (const auto& [track, spans] : lanes_) {
    for (const Span& span : spans) {
      const auto [index, is_new] = indices.try_emplace(span.name, indices.size());
      if (is_new) {
        const std::string& text = texts[span.name.text];
        const std::string name =
            track.kind == Track::stream ? short_kernel_name(text.c_str()) : text;
        timeline.names.push_back(span.name.text != 0 ? name : std::string(span.name.literal));
      }
      timeline.spans.push_back({timeline.lanes.size(), index->second, span.use,
                                since_start(span.start), since_start(span.end), span.count});
    }
    timeline.lanes.push_back(name_lane(track, ++numbers[track.kind], totals[track.kind] == 1));
  }
  return timeline;
}

}  // namespace culab
