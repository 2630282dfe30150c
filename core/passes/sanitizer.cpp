#include "passes/sanitizer.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>

#include "base/process.hpp"
#include "passes/sanitizer_log.hpp"
#include "passes/source.hpp"

namespace culab {
namespace {

constexpr std::size_t most_log_bytes = std::size_t{4} << 20, most_message_bytes = 300;

/// From CUDA 12.8 the tool names a source without its folder, unless it is told otherwise. Earlier
/// versions give the whole path, and refuse the flag.
bool strips_paths(const os::Path& tool) {
  static std::mutex mutex;
  static std::map<os::Path, bool> known;
  const std::lock_guard lock(mutex);
  if (!known.contains(tool))
    known[tool] = contains(os::run({{tool, "--help"}}).out, "--strip-paths");
  return known[tool];
}

/// Quotes the first line that says something. The tool's whole help may follow it.
std::string explain_no_start(std::string_view printed) {
  for (const std::string& line : split(printed, '\n')) {
    const std::string text =
        trimmed(line.substr(std::min(line.find_first_not_of('='), line.size())));
    if (!text.empty() && text != "COMPUTE-SANITIZER")
      return fmt::format("compute-sanitizer did not start, and printed \"{}\".",
                         printable(text.substr(0, most_message_bytes)));
  }
  return "compute-sanitizer did not start, and printed nothing.";
}

}  // namespace

Sanitizer::Sanitizer(os::Path tool, SanitizerPass pass, bool thorough)
    : tool_(std::move(tool)), pass_(pass), thorough_(thorough) {}

Strings Sanitizer::command(std::string_view backtrace) const {
  Strings command{
      tool_,
      "--log-file",
      scratch_.path() / "log",
      "--report-api-errors=no",
      fmt::format("--show-backtrace={}", backtrace),
      "--print-limit=1000",
      fmt::format("--tool={}",
                  name_of(pass_ == SanitizerPass::leaks ? SanitizerPass::memcheck : pass_))};
  if (strips_paths(tool_)) command.emplace_back("--strip-paths=no");
  if (pass_ == SanitizerPass::leaks) command.emplace_back("--leak-check=full");
  // Without padding, an overrun into the next allocation is a valid access.
  if (pass_ == SanitizerPass::memcheck)
    command.push_back(fmt::format("--padding={}", thorough_ ? 32 << 20 : 64 << 10));
  return command;
}

bool Sanitizer::started() const {
  return exists(scratch_.path() / "log");
}

Diagnosis Sanitizer::diagnosis(const os::Path& folder, std::string_view printed) const {
  if (!started()) return {pass_, {}, explain_no_start(printed)};
  const std::string text = os::read_file(scratch_.path() / "log", most_log_bytes);
  Diagnosis diagnosis{pass_, read_sanitizer_log(text), sanitizer_problem(text)};
  for (Complaint& complaint : diagnosis.complaints)
    complaint.source = quote_line(folder / complaint.path, line_of(complaint).line);
  return diagnosis;
}

}  // namespace culab
