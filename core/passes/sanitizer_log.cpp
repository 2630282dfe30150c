#include "passes/sanitizer_log.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/kernel_name.hpp"

namespace culab {
namespace {

constexpr std::string_view mark = "=========";
constexpr std::size_t most_complaints = 8;

/// What lies between `start` and `end`, or up to the text's end. Empty without `start`.
std::string between(const std::string& text, std::string_view start, std::string_view end = "\n") {
  const std::size_t at = text.find(start);
  if (at == std::string::npos) return "";
  const std::string rest = text.substr(at + start.size());
  return rest.substr(0, rest.find(end));
}

/// Each complaint is a line at the margin, then indented ones.
std::vector<Strings> read_records(std::string_view log) {
  std::vector<Strings> records;
  for (const std::string& line : split(log, '\n')) {
    const std::string text = line.starts_with(mark) ? trimmed(line.substr(mark.size())) : "";
    if (text.empty()) continue;
    if (!line.substr(mark.size()).starts_with("  ")) records.emplace_back();
    if (!records.empty()) records.back().push_back(text);
  }
  return records;
}

struct Frame {
  std::string function, location, path;
};

/// From "fill(float *)+0xb0 in /a/fill.cu:23" or, in older versions, "0xb0 in
/// /a/fill.cu:23:fill(float *)", in which a device frame lacks the offset. Without line numbers,
/// only the function is there.
Frame read_frame(std::string text) {
  text = trimmed(text.substr(0, text.rfind(" [")));
  std::string function = text.substr(0, text.find("+0x")), place = between(text, " in ");
  if (!contains(text, "+0x")) {
    const std::string rest = text.starts_with("0x") ? place : text;
    const std::size_t line = rest.find(':'), end = rest.find(':', line + 1);
    const bool has_line =
        end != std::string::npos && all_digits(rest.substr(line + 1, end - line - 1));
    function = has_line ? rest.substr(end + 1) : rest;
    if (text.starts_with("0x") || has_line) place = has_line ? rest.substr(0, end) : "";
  }
  return {kernel_name(function), place.substr(place.rfind('/') + 1),
          place.substr(0, place.rfind(':'))};
}

/// The place is the innermost frame that is not CUDA's own, and the kernel is the outermost.
void locate(const Strings& record, Complaint& complaint) {
  for (const std::string& line : record) {
    const std::string frame_text =
        line.starts_with("at ") ? line.substr(3)
                                : between(line, "Device Frame:") + between(line, "access at ");
    const Frame frame = read_frame(frame_text);
    if (frame.function.empty() || frame.function.starts_with("__") || frame.function == "free" ||
        frame.function.starts_with("operator "))
      continue;
    complaint.kernel = frame.function;
    if (!complaint.location.empty()) continue;
    complaint.location = frame.location;
    complaint.path = frame.path;
  }
}

std::string describe_access(const std::string& title, const std::string& all) {
  const std::string space = between(title, "__", "__"), size = between(title, "of size ");
  const std::string access = fmt::format("{} of {} in {} memory",
                                         contains(title, "write")    ? "write"
                                         : contains(title, "atomic") ? "atomic access"
                                                                     : "read",
                                         size, space);
  if (title.starts_with("Uninitialized")) return fmt::format("A {} that was never written", access);
  if (contains(all, "misaligned")) return "A misaligned " + access;

  const std::string address = between(all, "Access to 0x", " ") +
                              between(all, "Access at 0x", " ") + between(all, "Address 0x", " "),
                    allocation = between(all, "allocation at ");
  if (space == "global" && !address.empty() && address.size() <= 5)
    return fmt::format("A {}, through a null pointer", access);
  std::string_view side = contains(all, "bytes before") ? "before the start" : "past the end";
  if (contains(all, "is inside the nearest")) side = "across the end";
  return fmt::format("An out-of-bounds {}{}", access,
                     allocation.empty() ? ""
                                        : fmt::format(", {} of a buffer of {}", side,
                                                      between(allocation, "of size ")));
}

/// That the program failed is what we came to see, not a failure of the tool.
bool is_tool_failure(const std::string& title) {
  if (contains(title, "Race reported") || contains(title, "didn't terminate successfully"))
    return false;
  return title.starts_with("Error:") || title.starts_with("Internal Sanitizer Error") ||
         title.starts_with("Unable to ");
}

/// Empty for a record that is no complaint about the code.
std::string describe(const Strings& record, const std::string& all) {
  const std::string& title = record[0];
  if (title.starts_with("Invalid __") || title.starts_with("Uninitialized __"))
    return describe_access(title, all);
  if (contains(title, "double free") || contains(title, "Double free"))
    return "A double free: the block had been freed already";
  if (title.starts_with("Malloc/Free"))
    return "A bad use of the device heap: " + between(title, " : ");
  if (title.starts_with("Barrier error"))
    return "A misused barrier: " + between(title, "detected. ", ".");
  if (title.starts_with("Leaked "))
    return contains(title, "device heap") ? "A leak on the device heap"
                                          : "A leak of memory from cudaMalloc";
  if (title == "Warp assert") return "A failed assert";
  if (contains(title, "Race reported")) {
    const std::string other =
        record.size() > 1 ? read_frame(between(record[1], "access at ")).location : "";
    return "A race in shared memory" + (other.empty() ? "" : " with the access at " + other);
  }
  return record.size() > 1 && !is_tool_failure(title) ? title : "";
}

FindingKind kind_of(const std::string& title, const std::string& all) {
  if (title.starts_with("Invalid __") && !contains(all, "misaligned"))
    return FindingKind::out_of_bounds;
  if (title.starts_with("Uninitialized __")) return FindingKind::uninitialised;
  if (contains(title, "ouble free")) return FindingKind::double_free;
  if (title.starts_with("Leaked ")) return FindingKind::leak;
  return contains(title, "Race reported") ? FindingKind::race : FindingKind::gpu_fault;
}

}  // namespace

std::vector<Complaint> read_sanitizer_log(std::string_view log) {
  std::vector<Complaint> complaints;
  for (const Strings& record : read_records(log)) {
    const std::string all = join(record, "\n"), thread = between(all, "by thread ");
    Complaint complaint{.what = describe(record, all),
                        .thread = thread.empty() ? "" : "thread " + thread,
                        .kind = kind_of(record[0], all),
                        .doubtful = record[0].starts_with("Warning:")};
    if (complaint.what.empty()) continue;
    locate(record, complaint);
    const auto known = std::ranges::find_if(complaints, [&](const Complaint& other) {
      return other.what == complaint.what && other.location == complaint.location;
    });
    if (known != complaints.end()) {
      ++known->count;
    } else if (complaints.size() < most_complaints) {
      complaints.push_back(complaint);
    }
  }
  const auto leak = std::ranges::find_if(
      complaints, [](const Complaint& complaint) { return complaint.kind == FindingKind::leak; });
  const std::string total = between(std::string(log), "LEAK SUMMARY: ", " leaked");
  if (leak != complaints.end() && !total.empty()) leak->what += fmt::format(" ({} in all)", total);
  return complaints;
}

std::string sanitizer_problem(std::string_view log) {
  for (const Strings& record : read_records(log)) {
    if (is_tool_failure(record[0]))
      return record[0].starts_with("Error: ") ? between(record[0], "Error: ") : record[0];
  }
  // Silence counts as clean only when the tool says so.
  if (!read_sanitizer_log(log).empty() || contains(log, "ERROR SUMMARY: 0 ") ||
      contains(log, "RACECHECK SUMMARY: 0 "))
    return "";
  return contains(log, "SUMMARY: ") ? "It counted errors, but described none that culab can read."
                                    : "It ended without a summary.";
}

}  // namespace culab
