// Calls that succeed, but do something else than their authors meant.

#include <fmt/format.h>

#include "judge/rules.hpp"

namespace culab {
namespace {

Finding tell_escape(const KernelSite& site) {
  return finding_at(
      site.place, FindingKind::escaped_work, Severity::warning,
      fmt::format(
          "{} was launched during the capture of a graph, but on a stream that was not being "
          "captured. So it ran at once, and the graph does not hold that launch.",
          site.kernel.name),
      "Launch it on the stream that is captured. If it should not be in the graph, launch it "
      "before "
      "or after the capture.");
}

Finding tell_wide_memset(const WideMemset& memset) {
  const unsigned byte = static_cast<unsigned>(memset.value) & 0xFF;
  return finding_at(
      memset.place, FindingKind::memset_value, Severity::warning,
      fmt::format("cudaMemset was given the value {}, but it sets bytes, so each became 0x{:02x}.",
                  format_whole(memset.value), byte),
      "Fill wider elements with a kernel or thrust::fill. If this was meant as the size, note that "
      "the order of the arguments is pointer, value, size.");
}

}  // namespace

Findings find_misused_calls(const Evidence& evidence) {
  const ProgramTrace& trace = trace_in(evidence);
  Findings findings;
  for (const KernelSite& site : trace.kernels) {
    if (site.own && site.escaped > 0) findings.push_back(tell_escape(site));
  }
  for (const WideMemset& memset : trace.wide_memsets) findings.push_back(tell_wide_memset(memset));
  return findings;
}

}  // namespace culab
