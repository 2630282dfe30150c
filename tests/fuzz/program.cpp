// Any bytes can be a program's output, or what its compiler or the sanitizer printed.
#include "passes/sanitizer.hpp"
#include "subject/program/compare_output.hpp"
#include "subject/program/figures.hpp"
#include "subject/program/parts.hpp"
#include "subject/program/trace/printed_times.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace culab;
  const std::string text(data, size);
  const std::vector<OutputMetric> metrics{{"ms", "Took", "ms"}, {"any", "", ""}};
  FigureReader figures(metrics);
  figures.add(text);
  figures.finish();
  shows_time(text, 1e-3);
  extra_lines(text, text.substr(size / 2));

  read_compiler_warnings(text, "/nowhere");
  read_sanitizer_log(text);
  sanitizer_problem(text);
  return 0;
}
