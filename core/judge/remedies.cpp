// What to do about a complaint of the sanitizer. A remedy that would hide the bug is worse than
// none, so each rests on a fact.

#include <fmt/format.h>

#include "judge/rules.hpp"

namespace culab {
namespace {

constexpr std::array element_sizes{2.0, 4.0, 8.0, 16.0};

std::string remedy_for_stray_access(const Complaint& complaint, const ProgramTrace& trace) {
  if (complaint.far && trace.largest_block > INT32_MAX)
    return "A buffer has more than 2 GiB, where an offset that is computed in an int wraps. "
           "Compute it in size_t.";
  if (complaint.far || !complaint.offset)
    return "Test the pointer, and each index against its array's size.";
  if (*complaint.offset < 0)
    return "The index is negative, as i - 1 is at the first element. Handle the boundary as a "
           "special case.";
  return "The index must be below the array's length: check the bounds of loops, and remember that "
         "the last block may have more threads than elements. If the index is right, the "
         "allocation is too small: its size is in bytes.";
}

std::string remedy_for_unwritten_read(const ProgramTrace& trace) {
  for (const CopySite& site : trace.copies) {
    const double each = site.bytes / static_cast<double>(site.count);
    if (site.place.line == 0 || std::ranges::count(element_sizes, site.block_bytes / each) == 0)
      continue;
    return fmt::format(
        "The copy at {} fills only {} of the {} bytes of its buffer. Its size must be in bytes, "
        "not in elements.",
        format_place(site.place), format_whole(static_cast<std::int64_t>(each)),
        format_whole(static_cast<std::int64_t>(site.block_bytes)));
  }
  return "cudaMalloc does not clear memory. Find what should have written this address, and check "
         "its "
         "size and index. Clearing it is right only if the kernel is meant to start from zero, as "
         "a sum is.";
}

/// Whether what was written ends just where some grid's threads do, less than a block short.
bool ends_with_a_grid(const Complaint& copy, const ProgramTrace& trace) {
  constexpr double grain = 32;  // Of initcheck's addresses.
  for (const KernelSite& site : trace.kernels) {
    for (const double size : element_sizes) {
      const double block = site.kernel.threads * size, covered = site.kernel.blocks * block;
      if (std::abs(covered - *copy.offset) < grain && copy.bytes - covered < block) return true;
    }
  }
  return false;
}

std::string remedy_for_unwritten_copy(const Complaint& copy, const ProgramTrace& trace,
                                      bool matters) {
  if (!matters) return "That is harmless as long as the program does not use that part.";
  if (copy.offset && ends_with_a_grid(copy, trace))
    return "A kernel's grid covers the data only up to that byte, and less than one block is left "
           "over. Round the number of blocks up, as in (n + 255) / "
           "256.";
  return "Compare the addresses that the kernels write with those that this copy reads.";
}

}  // namespace

std::string remedy_for_complaint(const Complaint& complaint, const ProgramTrace& trace,
                                 bool matters) {
  switch (complaint.kind) {
    case FindingKind::out_of_bounds: return remedy_for_stray_access(complaint, trace);
    case FindingKind::uninitialised:
      return complaint.by_host ? remedy_for_unwritten_copy(complaint, trace, matters)
                               : remedy_for_unwritten_read(trace);
    case FindingKind::use_after_free:
    case FindingKind::missing_wait:
      return "Order the two streams with cudaEventRecord and cudaStreamWaitEvent.";
    case FindingKind::double_free: return "Free each allocation once, from one thread.";
    case FindingKind::race: return "Put __syncthreads() or __syncwarp() between the two accesses.";
    case FindingKind::leak: return "Free what is allocated.";
    default: return "";
  }
}

}  // namespace culab
