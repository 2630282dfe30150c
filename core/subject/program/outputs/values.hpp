// Takes a line of text apart into its words and the values between them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace culab {

struct PrintedValue {
  enum Kind : std::uint8_t { whole, fraction, checksum, address };

  std::string_view text;
  Kind kind = whole;
  double number = 0;
  double last_place = 0;  // Of a fraction: 0.01 for "1.25".
};

struct PrintedLine {
  std::string form;  // "loss # after # steps". Runs of spaces count as one.
  std::vector<PrintedValue> values;
};

PrintedLine read_printed_line(std::string_view line);

}  // namespace culab
