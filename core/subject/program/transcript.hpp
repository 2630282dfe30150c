// All that a real run prints on one stream. Figures are read from it only afterwards, so that doing
// so does not slow the program.
#pragma once

#include "subject/program/figures.hpp"

namespace culab {

constexpr std::size_t most_kept_output_bytes = std::size_t{64} << 20;

class Transcript {
 public:
  /// `keep` tells whether the text itself is wanted, besides the figures.
  Transcript(const std::vector<OutputMetric>& metrics, bool keep)
      : figures_(metrics), wanted_(keep || !metrics.empty()) {}

  void add(std::string_view text);

  /// These two are for when the run has ended.
  Figures figures();
  std::string take_text();

  /// Whether it printed more than is kept.
  [[nodiscard]] bool was_cut() const { return bytes_ > most_kept_output_bytes; }

 private:
  void catch_up();

  FigureReader figures_;
  bool wanted_;
  Strings unread_;
  std::size_t bytes_ = 0, unread_bytes_ = 0;
  std::string text_;
};

}  // namespace culab
