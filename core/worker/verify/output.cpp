#include "worker/verify/output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "worker/verify/strict_floats.hpp"
#include "worker/verify/wording.hpp"

namespace culab {
namespace {

/// Only floating-point numbers can be NaN, or be wrong by rounding.
std::string advise_on_floats(const Scalars& actual, const Differences& found, Expected& expected) {
  if (std::isnan(to_double(actual.type, bits_at(actual, found.first_wrong))))
    return "Before a checked run, culab fills the outputs, shared memory and the memory around the "
           "inputs with NaN or another marker value. So a NaN often comes from reading something "
           "that was never set, or from reading past the end of an input. It can also come from an "
           "overflow, as in inf / inf.";
  constexpr double error_of_bf16 = 0.05;  // Of a typical value, at the worst of many elements.
  const double typical = expected.magnitudes().mean();
  if (const auto honest = expected.honest_error(); honest && std::isfinite(found.worst_error) &&
                                                   found.largest_error < error_of_bf16 * typical &&
                                                   actual.type.bytes >= 4)
    return fmt::format(
        "The reference's own error is at most {:.3g}. Check the formula, and look for a step in a "
        "narrower type{}. Only if that precision is meant, set a 'tolerance' in a config.",
        *honest,
        actual.on_device
            ? ", such as TF32, which tl.dot uses unless it gets input_precision=\"ieee\""
            : "");
  const double small = std::max(1e-3, 4 * precision_of(actual.type).epsilon) * typical;
  if (!std::isfinite(found.worst_error) || found.largest_error > small) return "";
  return "An error this small may be rounding, and then only needs a tolerance.";
}

}  // namespace

Output::Output(const Buffer& buffer, Expected& expected, Side side)
    : buffer_(buffer),
      expected_(expected),
      actual_(scalars_of(buffer, side)),
      check_{.buffer = buffer.name(), .reference = expected.variant} {}

/// It changes with the expected values.
void Output::note_allowance() {
  if (actual_.type.kind == Scalar::opaque) return;
  const Allowance allowance = expected_.allowance();
  check_.absolute = allowance.absolute;
  check_.relative = allowance.relative;
}

void Output::prepare(Poison poison) {
  const bool nan_may_be_right = expected_.magnitudes().first_nan != nowhere;
  poison_ = poison == Poison::nan && nan_may_be_right ? Poison::high : poison;
  note_allowance();
  if (!in_place()) apply_poison(actual_, poison_, wanted());
}

bool Output::looks_right() const {
  constexpr std::size_t glanced_elements = 256;
  const StrictFloats strict;
  const std::size_t stride = actual_.count / glanced_elements + 1;
  return culab::compare(actual_, wanted(), expected_.allowance(), stride).wrong == 0;
}

Differences Output::compare() const {
  const StrictFloats strict;
  return culab::compare(actual_, wanted(), expected_.allowance());
}

void Output::record(const Differences& found) {
  check_.largest_error = std::max(check_.largest_error, found.largest_error);
  check_.largest_share = std::max(check_.largest_share, found.largest_share);
  if (found.wrong == 0) return;
  const std::uint64_t bits = bits_at(wanted(), found.worst_wrong);
  const double right = to_double(wanted().type, bits);
  const bool all_ones = std::popcount(bits) == static_cast<int>(8 * wanted().type.bytes);
  miss_ = Miss{.element = {buffer_.spec().id, found.worst_wrong},
               .error = found.worst_error,
               .expected = right,
               .allowed = check_.absolute + check_.relative * std::abs(right),
               .text = describe(found).what(),
               .doubtful = expected_.from_buffer && all_ones};
}

Accuracy Output::accuracy() const {
  const Precision precision = precision_of(actual_.type);
  Accuracy accuracy{.name = buffer_.name(),
                    .elements = static_cast<double>(actual_.count),
                    .largest_error = check_.largest_error,
                    .typical = expected_.magnitudes().mean(),
                    .epsilon = precision.epsilon,
                    .tiniest = precision.tiniest,
                    .miss = miss_,
                    .calibrated = expected_.honest_error().has_value()};
  if (miss_ && actual_.type.kind == Scalar::opaque) accuracy.miss->error = NAN;
  return accuracy;
}

Failure Output::describe(const Differences& found) const {
  const StrictFloats strict;
  const std::size_t index = found.first_wrong;
  const std::string value = format_element(buffer_, actual_, index);
  // A computed NaN can have the marker's bits in 8-bit types, and in PyTorch's bf16 on the CPU.
  const bool may_be_computed = poison_ == Poison::nan && actual_.type.floating() &&
                               actual_.type.bytes <= (actual_.on_device ? 1U : 2U);
  const bool untouched =
      !in_place() && !may_be_computed && holds_poison(actual_, index, poison_, wanted());
  std::string state = "is " + value;
  if (untouched && poison_ != Poison::nan) {
    state =
        "was never written, or was read before it was set: it still holds the marker value that "
        "culab put there before the run";
  } else if (untouched) {
    state = actual_.type.floating() ? "was never written, or only added to: it still holds the NaN "
                                      "that culab put there before the run"
                                    : "was never written";
  }

  const double right = to_double(wanted().type, bits_at(wanted(), index));
  const double allowed = check_.absolute + check_.relative * std::abs(right);
  std::string message = fmt::format(
      "{} {}, and should be {}{}. {}", name_element(buffer_, index), state,
      format_element(buffer_, wanted(), index),
      allowed > 0 && std::isfinite(allowed) ? fmt::format(" within {:.3g}", allowed) : "",
      count_wrong(buffer_, found.wrong));
  if (!untouched && actual_.type.floating() && found.largest_error > 0)
    message += fmt::format(" The largest error is {:.3g}.", found.largest_error);
  if (!expected_.variant.empty())
    message += fmt::format(" The reference is '{}'.", expected_.variant);
  if (actual_.type.kind == Scalar::opaque && expected_.has_tolerance())
    message +=
        " The tolerance was not applied, since culab does not know this element type and compares "
        "its bytes. Use a type that the SDK reference lists.";

  Failure failure(untouched ? Symptom::unwritten_value : Symptom::wrong_value, message);
  if (!untouched && actual_.type.floating())
    failure.advice = advise_on_floats(actual_, found, expected_);
  return failure;
}

std::optional<Failure> Output::find_expected_nan() const {
  const std::size_t index = expected_.magnitudes().first_nan;
  if (index == nowhere || actual_.count == 0 || expected_.allowance().nan) return std::nullopt;
  return Failure(Symptom::expected_nan,
                 fmt::format("The expected value of {} is NaN, which no output can match.",
                             name_element(buffer_, index)));
}

Strength Output::strength() const {
  const StrictFloats strict;
  if (in_place()) {
    const Differences unchanged = looks_right() ? compare() : Differences{.wrong = 1};
    if (unchanged.wrong == 0)
      return unchanged.largest_error == 0 ? Strength::trivial : Strength::loose;
  }
  const Magnitudes& sizes = expected_.magnitudes();
  if (sizes.first_nan != nowhere || !passes(actual_.type, 0, sizes.largest, expected_.allowance()))
    return Strength::strong;
  return sizes.largest == 0 ? Strength::trivial : Strength::loose;
}

Incident Output::describe_weakness(Strength strength) const {
  const double largest = expected_.magnitudes().largest;
  const bool zeros = passes(actual_.type, 0, largest, expected_.allowance());
  const std::string lead =
      fmt::format(zeros ? fmt::runtime("An output of zeros would pass the check of '{}'")
                        : fmt::runtime("Leaving '{}' as it starts would pass its check"),
                  buffer_.name());
  if (strength == Strength::trivial)
    return {Symptom::trivial_answer, lead + ", since that is what is expected."};
  return {Symptom::loose_tolerance,
          lead + (zeros ? fmt::format(", since the tolerance covers even the largest expected "
                                      "value, {:.3g}.",
                                      largest)
                        : ", since the tolerance covers the whole change.")};
}

}  // namespace culab
