#include "passes/probes/axis.hpp"

#include <algorithm>
#include <bit>
#include <set>

namespace culab {
namespace {

/// It leaves room for the arithmetic below.
constexpr std::int64_t largest_size = std::int64_t{1} << 56;

bool is_power_of_two(std::int64_t value) {
  return std::has_single_bit(static_cast<std::uint64_t>(value));
}

class Shrinker {
 public:
  Shrinker(const SizeAxis& axis, std::map<std::int64_t, Answer> known,
           const std::function<Answer(std::int64_t)>& ask)
      : axis_(axis), known_(std::move(known)), ask_(ask) {}

  Shrunk shrink(std::int64_t anchor) {
    known_[anchor] = Answer::right;
    SizeRule rule = find_upper_bound(anchor);
    if (rule.trait == SizeTrait::unknown) rule = find_multiple(anchor);
    if (rule.trait == SizeTrait::unknown) rule = find_power_of_two(anchor);
    if (rule.trait == SizeTrait::unknown) rule = find_lower_bound();
    return {all(Answer::wrong).front(), rule};
  }

 private:
  Answer at(std::int64_t value) {
    if (!axis_.allows(value)) return Answer::unclear;
    if (!known_.contains(value)) known_[value] = ask_(value);
    return known_[value];
  }

  [[nodiscard]] std::vector<std::int64_t> all(Answer wanted) const {
    std::vector<std::int64_t> values;
    for (const auto& [value, answer] : known_) {
      if (answer == wanted) values.push_back(value);
    }
    return values;
  }

  /// Moves the two together, and tells whether they became neighbours before an answer was unclear.
  bool bisect(std::int64_t right, std::int64_t wrong) {
    while (std::abs(wrong - right) > axis_.step) {
      // A limit is most often a round number, and the probes lie just past those.
      const std::int64_t beside = wrong + (wrong > right ? -axis_.step : axis_.step);
      const std::int64_t middle =
          is_power_of_two(beside) ? beside : axis_.at_least((right + wrong) / 2);
      const Answer answer = at(middle);
      if (answer == Answer::unclear) return false;
      (answer == Answer::right ? right : wrong) = middle;
    }
    return true;
  }

  /// A round value past the first that fails tells a limit from a tile that must be full.
  SizeRule find_upper_bound(std::int64_t anchor) {
    const std::int64_t first = all(Answer::wrong).front();
    if (first < all(Answer::right).back()) return {};
    const auto round = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(first)));
    if (at((first + anchor - 1) / anchor * anchor) == Answer::right || at(round) == Answer::right)
      return {};
    if (!bisect(all(Answer::right).back(), first)) return {SizeTrait::large};
    return {SizeTrait::above, all(Answer::right).back()};
  }

  /// Whether some odd multiples of it are right, among them one past all that are known to fail.
  bool are_multiples_right(std::int64_t factor) {
    const std::vector<std::int64_t> wrong = all(Answer::wrong);
    if (std::ranges::any_of(wrong, [&](std::int64_t value) { return value % factor == 0; }))
      return false;
    const auto odd_from = [&](std::int64_t value) { return (value + factor - 1) / factor | 1; };
    const std::int64_t first = odd_from(axis_.least);
    int right = 0;
    for (const std::int64_t times : std::set{first, first + 2, first + 4, odd_from(wrong.back())}) {
      if (at(times * factor) == Answer::wrong) return false;
      right += at(times * factor) == Answer::right ? 1 : 0;
    }
    return right > 1;
  }

  /// It must divide the anchor. Going down from there, few probes fail, and each of those may cost
  /// a process.
  [[nodiscard]] std::int64_t least_right_factor(std::int64_t anchor) {
    constexpr std::int64_t largest_divisor = 100;
    std::int64_t factor = anchor;
    for (std::int64_t divisor = 2; divisor <= largest_divisor; ++divisor) {
      while (factor % (divisor * axis_.step) == 0 && are_multiples_right(factor / divisor))
        factor /= divisor;
    }
    return factor;
  }

  /// Some value between the multiples must fail, or it may only be that small ones do.
  SizeRule find_multiple(std::int64_t anchor) {
    const std::int64_t factor = least_right_factor(anchor);
    if (factor == axis_.step || !are_multiples_right(factor)) return {};
    const std::int64_t first = (axis_.least + factor - 1) / factor * factor;
    const bool fails_between = all(Answer::wrong).back() > first ||
                               at(axis_.at_least(first + factor / 2)) == Answer::wrong;
    return fails_between && are_multiples_right(factor) ? SizeRule{SizeTrait::not_multiple, factor}
                                                        : SizeRule{};
  }

  SizeRule find_power_of_two(std::int64_t anchor) {
    const bool fits = is_power_of_two(anchor) &&
                      (at(3 * anchor) == Answer::wrong || at(anchor / 4 * 3) == Answer::wrong) &&
                      at(anchor / 2) != Answer::wrong && at(2 * anchor) != Answer::wrong &&
                      std::ranges::none_of(all(Answer::wrong), is_power_of_two) &&
                      std::ranges::all_of(all(Answer::right), is_power_of_two);
    return fits ? SizeRule{SizeTrait::not_power_of_two} : SizeRule{};
  }

  SizeRule find_lower_bound() {
    const std::int64_t last = all(Answer::wrong).back(), first_right = all(Answer::right).front();
    // Without right values that are not round, it may as well be that round ones alone are right.
    for (const std::int64_t steps : {1, 2, 3}) {
      if (last > first_right || at(first_right + steps * axis_.step) != Answer::right) return {};
    }
    if (!bisect(first_right, last)) return {SizeTrait::small};
    return {SizeTrait::below, all(Answer::right).front()};
  }

  const SizeAxis& axis_;
  std::map<std::int64_t, Answer> known_;
  const std::function<Answer(std::int64_t)>& ask_;
};

}  // namespace

SizeAxis::SizeAxis(const ParamInfo& param)
    : name(param.name),
      step(std::clamp<std::int64_t>(param.multiple_of, 1, largest_size)),
      least((std::clamp<std::int64_t>(std::get<std::int64_t>(param.min), 1, largest_size) + step -
             1) /
            step * step),
      most(std::clamp<std::int64_t>(std::get<std::int64_t>(param.max), 0, largest_size) / step *
           step) {}

bool SizeAxis::allows(std::int64_t value) const {
  return value >= least && value <= most && value % step == 0;
}

std::int64_t SizeAxis::at_least(std::int64_t value) const {
  return std::min(most, (std::clamp(value, least, largest_size) + step - 1) / step * step);
}

std::int64_t halved(const SizeAxis& axis, std::int64_t value) {
  constexpr std::uint64_t largest_kept_factor = 15;
  if (value <= axis.least) return value;
  if (axis.exponent) return axis.at_least(value - axis.step);
  const auto bits = static_cast<std::uint64_t>(value);
  const bool keeps_factor = bits % 2 == 0 && bits >> std::countr_zero(bits) <= largest_kept_factor;
  const std::int64_t half =
      axis.at_least(static_cast<std::int64_t>(keeps_factor ? bits / 2 : std::bit_floor(bits - 1)));
  return half < value ? half : axis.at_least(value / 2);
}

std::vector<std::int64_t> values_to_probe(const SizeAxis& axis, std::int64_t base,
                                          std::int64_t measured) {
  constexpr std::int64_t growth = 16, large = 1024, past_grid_limit = 65'537;
  measured = std::min(std::max(measured, base), largest_size);
  const std::int64_t far = std::max(growth * measured, measured >= large ? past_grid_limit : 0);
  std::set<std::int64_t> values{axis.least, 7 * axis.step, 3 * base / 2, growth * measured};
  // Around a warp, a block and the largest block; then primes, and multiples of round numbers.
  values.insert({2, 3, 7, 31, 33, 255, 257, 1023, 1025});
  values.insert(
      {97, 4099, 16'411, past_grid_limit, 262'147, 1'048'583, 4'194'319, 16'777'259, 67'108'879});
  values.insert({96, 384, 2880});
  for (const std::int64_t centre : {base, measured})
    values.insert({centre - axis.step, centre + axis.step});

  std::set<std::int64_t> allowed;
  for (const std::int64_t value : values) {
    if (value <= std::max(far, axis.least) && axis.allows(axis.at_least(value)))
      allowed.insert(axis.at_least(value));
  }
  return {allowed.begin(), allowed.end()};
}

Shrunk shrink_size(const SizeAxis& axis, std::map<std::int64_t, Answer> known, std::int64_t anchor,
                   const std::function<Answer(std::int64_t)>& ask) {
  return Shrinker(axis, std::move(known), ask).shrink(anchor);
}

}  // namespace culab
