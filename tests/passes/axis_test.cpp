// The choice of sizes and the shrinking of a failure, on made-up kernels.

#include "passes/probes/axis.hpp"

#include <bit>
#include <random>

#include "support/test.hpp"

using namespace culab;

namespace {

using IsWrong = std::function<bool(std::int64_t)>;

SizeAxis axis_of(std::int64_t least, std::int64_t most, std::int64_t step) {
  return SizeAxis({.name = "n", .value = least, .min = least, .max = most, .multiple_of = step});
}

/// As the pass does it: upwards until one fails. Nothing if none does.
std::optional<Shrunk> search(const SizeAxis& axis, std::int64_t base, const IsWrong& is_wrong,
                             std::map<std::int64_t, Answer>& asked) {
  const auto ask = [&](std::int64_t value) {
    REQUIRE(axis.allows(value));
    REQUIRE_FALSE(asked.contains(value));
    return asked[value] = is_wrong(value) ? Answer::wrong : Answer::right;
  };
  for (const std::int64_t value : values_to_probe(axis, base, 4096)) {
    if (ask(value) == Answer::wrong) return shrink_size(axis, asked, base, ask);
  }
  return std::nullopt;
}

Shrunk must_find(const SizeAxis& axis, std::int64_t base, const IsWrong& is_wrong) {
  std::map<std::int64_t, Answer> asked;
  const std::optional<Shrunk> shrunk = search(axis, base, is_wrong, asked);
  REQUIRE(shrunk);
  CHECK(asked.size() < 60);
  return shrunk.value_or(Shrunk{});
}

bool has_trait(const SizeRule& rule, std::int64_t value) {
  switch (rule.trait) {
    case SizeTrait::above: return value > rule.bound;
    case SizeTrait::below: return value < rule.bound;
    case SizeTrait::not_multiple: return value % rule.bound != 0;
    case SizeTrait::not_power_of_two:
      return !std::has_single_bit(static_cast<std::uint64_t>(value));
    default: return true;
  }
}

}  // namespace

TEST_CASE("a limit on a size is found exactly") {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    const std::int64_t step = 1 << random() % 4, base = 256;
    const SizeAxis axis = axis_of(step, 1 << 20, step);
    const auto most = static_cast<std::int64_t>(base + random() % 60'000) / step * step;
    const auto least = static_cast<std::int64_t>(2 + random() % 20) * step;
    INFO("step " << step << ", from " << least << " to " << most);
    const Shrunk above = must_find(axis, base, [&](std::int64_t n) { return n > most; });
    CHECK((above.rule == SizeRule{SizeTrait::above, most} && above.value == most + step));
    const Shrunk below = must_find(axis, base, [&](std::int64_t n) { return n < least; });
    CHECK((below.rule == SizeRule{SizeTrait::below, least} && below.value == step));
  }
}

TEST_CASE("the multiple that a size needs is found") {
  for (const std::int64_t factor : {2, 3, 4, 12, 32, 96, 256}) {
    INFO(factor);
    const Shrunk shrunk =
        must_find(axis_of(1, 1 << 20, 1), 768, [&](std::int64_t n) { return n % factor != 0; });
    CHECK((shrunk.rule == SizeRule{SizeTrait::not_multiple, factor} && shrunk.value == 1));
  }
  // A thread takes eight elements, and a last warp that is not full is lost.
  CHECK(must_find(axis_of(8, 8192, 1), 256, [](std::int64_t n) { return n / 8 % 32 != 0; }).rule ==
        SizeRule{SizeTrait::not_multiple, 256});
  CHECK(must_find(axis_of(1, 1024, 1), 128, [](std::int64_t n) {
          return (n & (n - 1)) != 0;
        }).rule == SizeRule{SizeTrait::not_power_of_two});
}

TEST_CASE("no bound or multiple is claimed that was not seen") {
  const SizeAxis axis = axis_of(1, 1 << 20, 1);
  CHECK(must_find(axis, 4096, [](std::int64_t n) { return n >= 64 && n <= 2048; }).rule ==
        SizeRule{});
  const auto unclear = [](std::int64_t /*value*/) { return Answer::unclear; };
  CHECK(shrink_size(axis, {{5000, Answer::wrong}}, 64, unclear).rule == SizeRule{SizeTrait::large});
}

TEST_CASE("no rule is given that a probe has contradicted") {
  std::mt19937 random(2);
  for (int round = 0; round < 2000; ++round) {
    const auto step = static_cast<std::int64_t>(1 + random() % 3 * (random() % 8));
    const auto least = static_cast<std::int64_t>(random() % 40),
               most = static_cast<std::int64_t>(2000 + random() % 100'000);
    const SizeAxis axis = axis_of(least, most, step);
    const std::int64_t base = axis.at_least(1 << (5 + random() % 4));
    const std::uint64_t salt = random(), rarity = 2 + random() % 9;
    const IsWrong is_wrong = [&](std::int64_t n) {
      return n != base && std::mt19937_64(salt + n)() % rarity == 0;
    };
    std::map<std::int64_t, Answer> asked;
    const std::optional<Shrunk> shrunk = search(axis, base, is_wrong, asked);
    if (!shrunk) continue;
    INFO("round " << round);
    REQUIRE(is_wrong(shrunk->value));
    for (const auto& [value, answer] : asked) {
      if (answer == Answer::wrong)
        REQUIRE((value >= shrunk->value && has_trait(shrunk->rule, value)));
    }
  }
}

TEST_CASE("halving a size keeps it allowed and ends") {
  const SizeAxis any = axis_of(INT64_MIN, INT64_MAX, 0);
  CHECK(halved(any, 768) == 384);
  CHECK(halved(any, 100'000) == 65'536);
  CHECK(values_to_probe(any, 64, INT64_MAX).front() == 1);
  std::mt19937 random(3);
  for (int round = 0; round < 500; ++round) {
    const SizeAxis axis = axis_of(static_cast<std::int64_t>(random() % 100), INT64_MAX,
                                  static_cast<std::int64_t>(1 + random() % 50));
    std::int64_t value = axis.at_least(static_cast<std::int64_t>(random()));
    for (int steps = 0; steps < 70; ++steps) REQUIRE(axis.allows(value = halved(axis, value)));
    REQUIRE(value == axis.least);
  }
}
