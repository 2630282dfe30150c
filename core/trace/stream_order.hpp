// Which work of CUDA's streams is sure to have ended before which other, by vector clocks.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>

namespace culab {

/// Streams go by number, and the legacy default stream is 0. All of the host's threads count as
/// one, so a wait by any of them orders what the others do next.
class StreamOrder {
 public:
  using Stream = std::uint32_t;
  using Event = std::uint64_t;

  /// A piece of work, by its place in its stream.
  struct Moment {
    Stream stream = 0;
    std::uint64_t count = 0;
  };

  /// The legacy default stream and this one wait for each other.
  void make_blocking(Stream stream) { blocking_.insert(stream); }

  Moment give_work(Stream stream) { return {stream, ++catch_up(stream)[stream]}; }
  void record(Event event, Stream stream) { events_[event] = catch_up(stream); }
  void stream_waits(Stream stream, Event event) { join(streams_[stream], events_[event]); }

  void host_waits_for_event(Event event) { join(host_, events_[event]); }
  void host_waits_for_stream(Stream stream) { join(host_, catch_up(stream)); }
  void host_waits_for_all() {
    for (const auto& [stream, clock] : streams_) join(host_, clock);
  }

  /// Whether it ends before the latest work of that stream starts.
  [[nodiscard]] bool is_before(Moment work, Stream later) const {
    return streams_.contains(later) && has_seen(streams_.at(later), work);
  }
  [[nodiscard]] bool host_has_waited(Moment work) const { return has_seen(host_, work); }

 private:
  using Clock = std::map<Stream, std::uint64_t>;

  static bool has_seen(const Clock& clock, Moment work) {
    const auto found = clock.find(work.stream);
    return found != clock.end() && found->second >= work.count;
  }

  static void join(Clock& clock, const Clock& other) {
    for (const auto& [stream, count] : other) clock[stream] = std::max(clock[stream], count);
  }

  Clock& catch_up(Stream stream) {
    Clock& clock = streams_[stream];
    join(clock, host_);
    if (blocking_.contains(stream)) join(clock, streams_[0]);
    if (stream == 0) {
      for (const Stream other : blocking_) join(clock, streams_[other]);
    }
    return clock;
  }

  Clock host_;
  std::map<Stream, Clock> streams_;
  std::map<Event, Clock> events_;
  std::set<Stream> blocking_;
};

}  // namespace culab
