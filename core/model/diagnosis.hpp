// What compute-sanitizer reported in one run.
#pragma once

#include <cstdlib>

#include "model/finding.hpp"
#include "model/observed.hpp"

namespace culab {

CULAB_NAMED_ENUM(SanitizerTool, memcheck, leaks, racecheck, initcheck, synccheck);

/// One kind of complaint from compute-sanitizer.
struct Complaint {
  std::string what;
  std::string kernel;
  std::string thread;
  std::string location;  // "file:line"
  std::size_t count = 1;
  FindingKind kind = FindingKind::gpu_fault;
  bool doubtful = false;         // The tool itself only warns of it.
  std::string source;            // The text of the line.
  bool foreign = false;          // The line is in the toolkit's or the system's headers.
  bool by_host = false;          // It is of a copy or an allocation, and not of a kernel.
  bool far = false;              // The address is far from any allocation.
  std::optional<double> offset;  // Of the bad address, from the start of its buffer or copy.
  double bytes = 0;              // In that buffer or copy.
  std::string path;              // Of the file, on this machine. It is never stored.
  Excerpt excerpt;
};

inline SourceLine line_of(const Complaint& complaint) {
  const std::size_t colon = complaint.location.rfind(':');
  if (colon == std::string::npos) return {complaint.location};
  return {complaint.location.substr(0, colon), std::atoi(&complaint.location[colon + 1]),
          complaint.source, complaint.excerpt};
}

/// Whether it proves the code wrong. A race in a library, which has no lines, is taken on trust.
inline bool is_fault(const Complaint& complaint) {
  if (complaint.kind == FindingKind::race)
    return !complaint.doubtful && !complaint.location.empty();
  return complaint.kind == FindingKind::out_of_bounds ||
         complaint.kind == FindingKind::use_after_free ||
         complaint.kind == FindingKind::double_free;
}

/// That, or a misuse of the GPU that the tool is sure of.
inline bool is_proof(const Complaint& complaint) {
  if (complaint.kind == FindingKind::gpu_fault)
    return !complaint.doubtful && !complaint.thread.empty();
  return is_fault(complaint);
}

/// The check in a gap that stands for all of the tools.
constexpr const char* sanitizer_check = "sanitizer";

inline std::string what_it_finds(SanitizerTool tool) {
  return std::string(words("Accesses out of bounds", "Leaks", "Races in shared memory",
                           "Uninitialised reads", "Misused barriers")
                         .at(static_cast<std::size_t>(tool)));
}

struct Diagnosis {
  SanitizerTool tool = SanitizerTool::memcheck;
  std::vector<Complaint> complaints;
};

}  // namespace culab
