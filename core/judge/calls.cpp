// Launches and other calls that CUDA refused.

#include <driver_types.h>
#include <fmt/format.h>

#include "judge/rules.hpp"

namespace culab {
namespace {

constexpr double default_shared_limit = 48 << 10;

std::string times(const FailedCall& call) {
  return call.count > 1 ? " " + count_of(call.count, "time") : "";
}

std::string drivers_words(const FailedCall& call) {
  return call.reason.empty() ? "" : fmt::format(" The driver says: \"{}\"", call.reason);
}

Finding tell_refusal(const FailedCall& call) {
  std::string cause = name_of_error(call.explanation) + "." + drivers_words(call);
  std::string remedy = advice_in(call.explanation);
  if (!call.bad_shape.empty()) {
    cause = call.bad_shape + ".";
    remedy = remedy_for_shape(call.bad_shape);
  } else if (call.error == cudaErrorInvalidValue && call.bytes > default_shared_limit) {
    cause = fmt::format("it asks for {} of shared memory, which is more than it is allowed.",
                        format_quantity(call.bytes, Unit::bytes));
    remedy =
        "Use at most 48 KiB, or raise the limit with cudaFuncSetAttribute and "
        "cudaFuncAttributeMaxDynamicSharedMemorySize.";
  }
  return finding_at(
      call.place, FindingKind::launch_refused, Severity::error,
      fmt::format("The launch of {} was refused{}, so it did not run: {}", call.kernel, times(call),
                  cause),
      trimmed(remedy + (call.seen ? ""
                                  : " Call cudaGetLastError() after each launch: "
                                    "cudaDeviceSynchronize() does not report this error.")));
}

std::string remedy_for(const FailedCall& call) {
  if (call.error == cudaErrorMemoryAllocation)
    return fmt::format("It asked for {}: check how that size is computed.",
                       format_quantity(call.bytes, Unit::bytes));
  if (call.error == cudaErrorNotReady)
    return "Wait for the event first, with cudaEventSynchronize.";
  if (call.error != cudaErrorInvalidValue) return "";
  if (contains(call.function, "Memcpy"))
    return "The destination comes first, the cudaMemcpyKind must match the two pointers, and the "
           "size, in bytes, must fit both buffers.";
  if (contains(call.function, "Memset")) return "It needs device memory, and a size that fits it.";
  if (contains(call.function, "Free"))
    return "Pass exactly the pointer that the matching allocation returned.";
  return "";
}

Finding tell_failure(const FailedCall& call, const Observed& observed) {
  if (call.freed_before) {
    return finding_at(
        call.place, FindingKind::double_free, Severity::error,
        fmt::format("{} was given memory that had been freed already.", call.function),
        "Free each allocation once. If an object owns it, a copy of that object frees it again.");
  }
  const bool dropped = call.dropped.value_or(false) && !call.seen;
  return finding_at(
      call.place, FindingKind::call_failed, Severity::error,
      fmt::format(
          "{} failed{} with {}, and {}.{}", call.function, times(call),
          name_of_error(call.explanation),
          dropped ? "the program ignored that error" : "the program then " + observed.ending,
          drivers_words(call)),
      trimmed(remedy_for(call) + (dropped ? " Check the result of every call." : "")));
}

Finding tell_doubt(const FailedCall& call) {
  return finding_at(
      call.place, FindingKind::call_failed, Severity::warning,
      fmt::format("{} failed{} with {}, and culab cannot tell whether the program looked at the "
                  "result.{}",
                  call.function, times(call), name_of_error(call.explanation), drivers_words(call)),
      trimmed(remedy_for(call) +
              " To find out, see whether the source checks this call. culab reads that from the "
              "machine code, for which it needs an executable that is not stripped."));
}

enum class Handling : std::uint8_t { handled, unhandled, unknown };

Handling handling_of(const FailedCall& call, const Observed& observed) {
  if (call.last && !observed.ending.empty() && !observed.timed_out) return Handling::unhandled;
  if (!call.own) return Handling::handled;
  const bool is_read = call.seen || call.dropped == false;
  if (!call.kernel.empty())
    return is_read && call.recovered ? Handling::handled : Handling::unhandled;
  if (is_read) return Handling::handled;
  return call.dropped.has_value() ? Handling::unhandled : Handling::unknown;
}

}  // namespace

std::string remedy_for_shape(const std::string& text) {
  // By the words of find_bad_shape, since results store those and not the shape.
  for (const auto& [mark, remedy] :
       {words(
            "grid has no blocks",
            "Each of the grid's x, y and z must be at least 1. If a division gives the count, "
            "round it up, as (n + block - 1) / block does; if there is no work, skip the launch."),
        words("blocks have no threads",
              "Each of the block's x, y and z must be at least 1. If there is no work, skip the "
              "launch."),
        words("threads in a block, and the limit",
              "Keep the block's x × y × z within 1,024, as 256 and 16 × 16 are, and cover the rest "
              "with more blocks. The block is the second value in <<<grid, block>>>."),
        words("deep, and the limit",
              "Keep the block's z within 64. Its x and y may each be up to 1,024."),
        words("the limit in y and z",
              "Put the long dimension in the grid's x, which may be up to 2,147,483,647, or launch "
              "at most 65,535 blocks in y and z and let each loop over the rest.")}) {
    if (contains(text, mark)) return std::string(remedy);
  }
  return "";
}

Findings find_failed_calls(const Evidence& evidence) {
  Findings findings;
  for (const FailedCall& call : trace_in(evidence).failures) {
    const Observed& observed = *evidence.program;
    const Handling handling = handling_of(call, observed);
    if (handling == Handling::unknown) findings.push_back(tell_doubt(call));
    if (handling == Handling::unhandled)
      findings.push_back(call.kernel.empty() ? tell_failure(call, observed) : tell_refusal(call));
  }
  return findings;
}

}  // namespace culab
