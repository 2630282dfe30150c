// compute-sanitizer's text, as complaints in plain words.

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "build/toolkit.hpp"
#include "model/kernel.hpp"
#include "passes/sanitizer.hpp"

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

struct LoggedFrame {
  std::string function, location, path;
};

/// From "fill(float *)+0xb0 in /a/fill.cu:23" or, in older versions, "0xb0 in
/// /a/fill.cu:23:fill(float *)", in which a device frame lacks the offset. Without line numbers,
/// only the function is there.
LoggedFrame read_frame(std::string text) {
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

/// The innermost frame in the user's sources or, failing that, in any.
void take_place(const LoggedFrame& frame, Complaint& complaint) {
  const bool foreign = is_foreign_file(frame.path);
  if (!complaint.location.empty() && (!complaint.foreign || foreign || frame.location.empty()))
    return;
  complaint.location = frame.location;
  complaint.path = frame.path;
  complaint.foreign = foreign;
}

/// The kernel is the outermost frame.
void locate(const Strings& record, Complaint& complaint) {
  for (const std::string& line : record) {
    const std::string frame_text =
        line.starts_with("at ") ? line.substr(3)
                                : between(line, "Device Frame:") + between(line, "access at ");
    const LoggedFrame frame = read_frame(frame_text);
    if (frame.function.empty() || frame.function.starts_with("__") || frame.function == "free" ||
        frame.function.starts_with("operator "))
      continue;
    complaint.kernel = frame.function;
    take_place(frame, complaint);
  }
}

/// From "Host Frame: main in ./fill.cu:23 [0x8b2f]".
void locate_on_host(const Strings& record, Complaint& complaint) {
  for (const std::string& line : record) {
    const std::string text = between(line, "Host Frame:", " [");
    const std::string place = between(text, " in ");
    const std::string path = place.substr(0, place.rfind(':'));
    if (contains(place, ":") && !is_foreign_file(path))
      return take_place({"", place.substr(place.rfind('/') + 1), path}, complaint);
  }
}

/// Too far for an index that is a little off.
bool is_far(const std::string& all) {
  constexpr std::size_t digits_of_ten_million = 8;
  std::string distance = between(all, "and is ", " bytes");
  std::erase(distance, ',');
  return contains(all, "out of bounds") &&
         (!contains(all, "nearest allocation") ||
          (all_digits(distance) && distance.size() >= digits_of_ten_million));
}

/// Where in its buffer or copy the access was, as far as the tool says.
void measure_access(const std::string& all, Complaint& complaint) {
  const auto address_after = [&](std::string_view words) {
    return std::strtoull(between(all, words, " ").c_str(), nullptr, 16);
  };
  const std::uint64_t start =
      address_after("allocation at 0x") + address_after("host access to 0x");
  const std::uint64_t address =
      address_after("Access to 0x") + address_after("Access at 0x") + address_after("Address 0x") +
      address_after("nitialized access to 0x") + address_after("nitialized access at 0x");
  if (start == 0 || address == 0) return;
  std::string size = all.substr(all.rfind("of size ") + std::strlen("of size "));
  std::erase(size, ',');
  complaint.offset = static_cast<double>(static_cast<std::int64_t>(address - start));
  complaint.bytes = std::atof(size.c_str());
}

std::string describe_access(const std::string& title, const std::string& all) {
  const std::string space = between(title, "__", "__"), size = between(title, "of size ");
  const std::string access = fmt::format("{} of {} in {} memory",
                                         contains(title, "write")    ? "write"
                                         : contains(title, "atomic") ? "atomic access"
                                                                     : "read",
                                         size, space);
  const char* article = access.starts_with("atomic") ? "An" : "A";
  if (title.starts_with("Uninitialized"))
    return fmt::format("{} {} that was never written", article, access);
  if (contains(all, "misaligned")) return "A misaligned " + access;

  const std::string address = between(all, "Access to 0x", " ") +
                              between(all, "Access at 0x", " ") + between(all, "Address 0x", " "),
                    allocation = between(all, "allocation at ");
  if (space == "global" && !address.empty() && address.size() <= 5)
    return fmt::format("{} {}, through a null pointer", article, access);
  if (space == "global" && is_far(all) && !allocation.empty())
    return fmt::format("An out-of-bounds {}, far from any buffer", access);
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
         title.starts_with("Unable to ") || title.starts_with("Target application doesn't exist");
}

/// From CUDA 13.1 the tool reports each failure of malloc in a kernel, even one that is handled.
bool is_warning(const std::string& title) {
  return title.starts_with("Warning:") || title.starts_with("Malloc/Free Warning") ||
         contains(title, "malloc failed");
}

bool is_unwritten_copy(const std::string& all) {
  return all.starts_with("Host API") && contains(all, "ninitialized");
}

/// Empty for a record that is no complaint about the code.
std::string describe(const Strings& record, const std::string& all) {
  const std::string& title = record[0];
  if (title.starts_with("Invalid __") || title.starts_with("Uninitialized __"))
    return describe_access(title, all);
  if (is_unwritten_copy(all))
    return fmt::format("A copy of {} of device memory, some of which was never written",
                       between(title, "of size "));
  if (title.starts_with("Use-after-free"))
    return "An access to memory that cudaFreeAsync frees on another stream, with no "
           "synchronization between the two";
  if (title.starts_with("Use-before-alloc"))
    return "An access to memory that cudaMallocAsync allocates on another stream, with no "
           "synchronization between the two";
  if (contains(title, "double free") || contains(title, "Double free"))
    return "A double free: the allocation had been freed already";
  if (contains(title, "malloc failed"))
    return "A call of malloc or new in a kernel returned null, since the device heap had no room";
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
  if (title.starts_with("Uninitialized __") || is_unwritten_copy(all))
    return FindingKind::uninitialised;
  if (title.starts_with("Use-after-free")) return FindingKind::use_after_free;
  if (title.starts_with("Use-before-alloc")) return FindingKind::missing_wait;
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
                        .doubtful = is_warning(record[0]),
                        .by_host = is_unwritten_copy(all) || (record[0].starts_with("Leaked ") &&
                                                              !contains(all, "device heap")),
                        .far = is_far(all)};
    if (complaint.what.empty()) continue;
    locate(record, complaint);
    if (contains(all, "of size ")) measure_access(all, complaint);
    if (complaint.by_host) locate_on_host(record, complaint);
    const auto known = std::ranges::find_if(complaints, [&](const Complaint& other) {
      return other.what == complaint.what && other.location == complaint.location;
    });
    if (known != complaints.end()) {
      ++known->count;
    } else if (complaints.size() < most_complaints) {
      complaints.push_back(complaint);
    }
  }
  // The total is of both heaps.
  const auto leak = std::ranges::find(complaints, FindingKind::leak, &Complaint::kind);
  const std::string total = between(std::string(log), "LEAK SUMMARY: ", " leaked");
  if (std::ranges::count(complaints, FindingKind::leak, &Complaint::kind) == 1 && !total.empty())
    leak->what += fmt::format(" ({} in all)", total);
  return complaints;
}

std::string sanitizer_problem(std::string_view log) {
  for (const Strings& record : read_records(log)) {
    if (is_tool_failure(record[0]))
      return record[0].starts_with("Error: ") ? between(record[0], "Error: ") : record[0];
  }
  const std::vector<Complaint> complaints = read_sanitizer_log(log);
  if (!std::ranges::all_of(complaints, &Complaint::doubtful)) return "";
  if (!complaints.empty() && contains(log, "were not printed"))
    return "It gave so many warnings that it stopped printing, and so may have left out errors.";
  // Silence, or warnings alone, count as clean only when the tool got to its end.
  if (contains(log, "ERROR SUMMARY: 0 ") || contains(log, "RACECHECK SUMMARY: 0 ") ||
      (!complaints.empty() && contains(log, "SUMMARY: ")))
    return "";
  if (contains(log, "SUMMARY: "))
    return "It counted errors, but described none that culab can read.";
  const std::string ending = between(std::string(log), "Target application ");
  return "It ended without a summary." + (ending.empty() ? "" : " The program " + ending + ".");
}

}  // namespace culab
