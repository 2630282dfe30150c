// What the instructions of a kernel's lines show: arithmetic that has a cheaper form.

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "analyse/waste.hpp"

namespace culab {
namespace {

// What a cause must take of a multiprocessor's clocks, and of the kernel's instructions.
constexpr double least_cost = 0.08, least_instructions = 0.15;

/// The lines that share a cause.
struct Culprits {
  const HotLine* worst = nullptr;
  double most = 0, cause = 0;  // The instructions that are for the cause: in that line, and in all.
  double whole = 0;            // All instructions of those lines, since a remedy may remove more.

  void add(const HotLine& line, double share) {
    cause += share;
    whole += line.mix.total();
    if (share > most) std::tie(worst, most) = std::pair(&line, share);
  }

  [[nodiscard]] bool cost_much(const Counters& counters) const {
    return cause >= least_instructions &&
           cause * while_active(counters, counters.issue) >= least_cost;
  }

  [[nodiscard]] double gain(const Counters& counters) const {
    return most_gain(counters,
                     {counters.memory, counters.l2,
                      while_active(counters, std::max(counters.l1, counters.issue * (1 - whole)))});
  }
};

/// Such as "powf". Empty unless the line's instructions are those of the precise function.
std::string slow_function_in(const HotLine& line) {
  static const std::regex call(
      R"(\b((pow|exp|exp10|expm1|log|log2|log10|log1p|a?sinh?|a?cosh?|a?tanh?|atan2|sincos|erfc?|cbrt|fmod|[lt]gamma)f?)\s*\()");
  static const std::regex power(R"(\b(powf?)\s*\()");
  constexpr double least_steps = 6;  // For each step of the special function unit.
  const Mix& mix = line.mix;
  const double floating = mix.share_of(InstructionKind::fp32, InstructionKind::fp64);
  if (has(mix.marks, marks::power)) return "pow";
  std::smatch found;
  const bool is_called = std::regex_search(line.place.source, found, power) ||
                         std::regex_search(line.place.source, found, call);
  if (is_called && floating >= mix.total() / 3 &&
      floating >= least_steps * mix.share_of(InstructionKind::special))
    return found[1];
  if (has(mix.marks, marks::precise_root)) return "a precise square root";
  return has(mix.marks, marks::precise_division) ? "a precise division" : "";
}

std::string cheaper_than(const std::string& function, const HotLine& line) {
  if (function.starts_with("pow"))
    return "Write a small whole power as a product, such as x * x. For other powers, __powf is far "
           "cheaper and less exact.";
  if (function.ends_with("division"))
    return "Multiply by a reciprocal that is worked out once, or use __fdividef where its error "
           "will do.";
  if (function.ends_with("root"))
    return "Compare squares, or use rsqrt where the root is a divisor. --use_fast_math makes it "
           "cheaper and less exact.";
  if (line.mix.share_of(InstructionKind::fp64) > line.mix.share_of(InstructionKind::fp32))
    return "Work it out once if its argument repeats, or use the float form if that is exact "
           "enough.";
  return "Work it out once if its argument repeats. Intrinsics such as __expf and __sinf, or "
         "--use_fast_math, are far cheaper and less exact.";
}

/// A kernel on doubles has wide loads, or no conversion to speak of.
bool mixes_precisions(const Mix& mix) {
  constexpr double least_conversions = 0.02, many_conversions = 0.08;
  const double conversions = mix.share_of(InstructionKind::conversion),
               in_double = conversions + mix.share_of(InstructionKind::fp64);
  const bool loads_floats =
      mix.share_of(InstructionKind::narrow_load) >= mix.share_of(InstructionKind::wide_load);
  return conversions > (loads_floats ? least_conversions : many_conversions) * in_double;
}

std::optional<Explanation> explain_doubles(const Profile& profile, const Culprits& lines) {
  const Counters& counters = profile.counters;
  if (lines.worst == nullptr) return std::nullopt;
  // The special function unit does the conversions.
  const double converting =
      counters.special * profile.mix.share_of(InstructionKind::conversion) /
      profile.mix.share_of(InstructionKind::conversion, InstructionKind::special);
  const double part =
      lines.cause / profile.mix.share_of(InstructionKind::fp64, InstructionKind::conversion);
  if (while_active(counters, std::max({part * counters.fp64, part * converting,
                                       counters.issue * lines.cause})) < least_cost)
    return std::nullopt;
  const std::string share = percent_text(lines.cause);
  return Explanation{Cause::double_precision,
                     fmt::format("double precision ({} of instructions)", share),
                     fmt::format("{} computes in double precision on floats: {} of its "
                                 "instructions are FP64, or convert between the two.",
                                 profile.kernel.name, share),
                     "Write constants as 2.0f and not 2.0, and keep variables and functions in "
                     "float, unless the precision is needed.",
                     lines.gain(counters),
                     lines.worst->place};
}

std::optional<Explanation> explain_functions(const Profile& profile, const Culprits& lines) {
  if (!lines.cost_much(profile.counters)) return std::nullopt;
  const std::string function = slow_function_in(*lines.worst), share = percent_text(lines.cause);
  return Explanation{
      Cause::slow_function,
      fmt::format("{} ({} of instructions)", function, share),
      fmt::format("{} spends {} of its instructions on lines with slow functions, above all {}.",
                  profile.kernel.name, share, function),
      cheaper_than(function, *lines.worst),
      lines.gain(profile.counters),
      lines.worst->place};
}

std::optional<Explanation> explain_divisions(const Profile& profile, const Culprits& lines) {
  if (!lines.cost_much(profile.counters)) return std::nullopt;
  const std::string share = percent_text(lines.cause);
  return Explanation{
      Cause::integer_division,
      fmt::format("integer division ({} of instructions)", share),
      fmt::format("{} spends {} of its instructions on lines with an integer division or modulo by "
                  "a variable. A GPU has no divider, so each takes 20 instructions or more.",
                  profile.kernel.name, share),
      "Divide by a constant, use a mask or a shift for a power of two, or take the indices from a "
      "grid of two or three dimensions.",
      lines.gain(profile.counters),
      lines.worst->place};
}

}  // namespace

Explanations find_costly_instructions(const Profile& profile) {
  using enum InstructionKind;
  // Arithmetic is free while it waits for data.
  if (std::max(profile.counters.memory, profile.counters.l2) >= saturated) return {};
  const bool is_mixed = mixes_precisions(profile.mix);
  Culprits doubles, functions, divisions;
  for (const HotLine& line : profile.lines) {
    const Mix& mix = line.mix;
    if (has(mix.marks, marks::library)) continue;
    const std::string function = slow_function_in(line);
    // The double form of another function would be cheap enough in float.
    if (is_mixed && mix.share_of(fp64, conversion) > 0 && !function.starts_with("pow")) {
      doubles.add(line, mix.share_of(fp64, conversion));
    } else if (!function.empty()) {
      functions.add(line, mix.total() - mix.share_of(narrow_load, wide_load, store, shared));
    }
    if (has(mix.marks, marks::integer_division))
      divisions.add(line, mix.share_of(integer, special));
  }
  // Code that was built without -lineinfo.
  const HotLine whole{.place = profile.launched_at, .mix = profile.mix};
  if (profile.lines.empty() && is_mixed) doubles.add(whole, profile.mix.share_of(fp64, conversion));

  Explanations all;
  for (const auto& waste :
       {explain_doubles(profile, doubles), explain_functions(profile, functions),
        explain_divisions(profile, divisions)}) {
    if (waste) all.push_back(*waste);
  }
  return all;
}

}  // namespace culab
