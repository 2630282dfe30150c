// The numbers in a program's output.
#pragma once

#include "model/program.hpp"

namespace culab {

/// Reads metrics from one stream, as it comes.
class FigureReader {
 public:
  explicit FigureReader(const std::vector<OutputMetric>& metrics) : metrics_(metrics) {}

  void add(std::string_view text);

  /// The last match of each.
  std::map<std::string, double> finish();

 private:
  void read_line(std::string_view line);

  const std::vector<OutputMetric>& metrics_;
  std::string unfinished_;
  std::map<std::string, double> figures_;
};

/// Whether the text gives this time, in any usual unit and to at least two digits.
bool shows_time(std::string_view text, double seconds);

/// Whether it has a word that goes with a time or a rate.
bool speaks_of_time(std::string_view text);

}  // namespace culab
