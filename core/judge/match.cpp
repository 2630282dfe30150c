// A program whose output differs from that of its reference.

#include <fmt/format.h>

#include "judge/rules.hpp"

namespace culab {

Findings find_mismatch(const Evidence& evidence) {
  if (!evidence.match || evidence.match->differing == 0) return {};
  const Match& match = *evidence.match;
  std::string message =
      fmt::format("Its output differs from that of {} in {} of {}. First, {}.", match.reference,
                  format_whole(static_cast<std::int64_t>(match.differing)),
                  count_of(match.compared, "value"), match.first);
  if (match.reference == evidence.variant) message.insert(message.find(" in "), " before tuning");
  if (!match.largest.empty() && match.largest != match.first)
    message += fmt::format(" The largest difference is where {}.", match.largest);
  return {
      {FindingKind::wrong_output, match.binding ? Severity::error : Severity::warning, message,
       match.binding
           ? "If the difference is intended, a config can set a 'tolerance', or choose the "
             "'outputs' to compare."
           : "Name a 'reference' to make this an error, or give 'outputs: []' if they are meant to "
             "differ."}};
}

}  // namespace culab
