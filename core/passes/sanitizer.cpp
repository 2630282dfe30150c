#include "passes/sanitizer.hpp"

#include <fmt/format.h>

#include "passes/sanitizer_log.hpp"
#include "passes/source.hpp"

namespace culab {
namespace {

constexpr std::size_t most_log_bytes = std::size_t{4} << 20;

}  // namespace

Sanitizer::Sanitizer(os::Path tool, Pass pass, bool thorough)
    : tool_(std::move(tool)), pass_(pass), thorough_(thorough) {}

Strings Sanitizer::command(std::string_view backtrace) const {
  Strings command{tool_,
                  "--log-file",
                  scratch_.path() / "log",
                  "--report-api-errors=no",
                  fmt::format("--show-backtrace={}", backtrace),
                  "--print-limit=1000",
                  "--strip-paths=no",
                  fmt::format("--tool={}", name_of(pass_ == Pass::leaks ? Pass::memcheck : pass_))};
  if (pass_ == Pass::leaks) command.emplace_back("--leak-check=full");
  // Without padding, an overrun into the next allocation is a valid access.
  if (pass_ == Pass::memcheck)
    command.push_back(fmt::format("--padding={}", thorough_ ? 32 << 20 : 64 << 10));
  return command;
}

Diagnosis Sanitizer::diagnosis(const os::Path& folder) const {
  const os::Path log = scratch_.path() / "log";
  const std::string text = exists(log) ? os::read_file(log, most_log_bytes) : "";
  Diagnosis diagnosis{pass_, read_sanitizer_log(text), sanitizer_problem(text)};
  for (Complaint& complaint : diagnosis.complaints)
    complaint.source = quote_line(folder / complaint.path, line_of(complaint).line);
  return diagnosis;
}

}  // namespace culab
