// Builds the timeline of a traced program.
#pragma once

#include <map>

#include "model/observed.hpp"
#include "subject/program/trace/stacks.hpp"

namespace culab {

/// Keeps a timeline within a number of spans, by joining the shortest neighbours.
class TimelineBuilder {
 public:
  /// Python's imports, the NVTX ranges of one depth, a thread, a stream, or managed memory's
  /// traffic.
  struct Track {
    enum Kind : std::uint8_t { imports, ranges, thread, stream, managed } kind = thread;
    int process = 0;
    std::uint32_t number = 0;

    auto operator<=>(const Track&) const = default;
  };

  /// A text of the run, or else a literal.
  struct Name {
    event::TextId text = 0;
    std::string_view literal;

    auto operator<=>(const Name&) const = default;
  };

  struct Span {
    Name name;
    Use use = Use::host;
    std::uint64_t start = 0, end = 0;
    std::size_t count = 1;
  };

  explicit TimelineBuilder(std::size_t most_spans) : most_spans_(most_spans) {}

  void add(Track track, const Span& span);

  [[nodiscard]] Timeline finish(std::uint64_t start, const Texts& texts) const;

 private:
  void append(std::vector<Span>& lane, const Span& span);

  std::size_t most_spans_, spans_ = 0;
  std::uint64_t grain_ = 0;  // Neighbours that together take no longer become one.
  std::map<Track, std::vector<Span>> lanes_;
};

}  // namespace culab
