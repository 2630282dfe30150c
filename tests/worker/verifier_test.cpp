// The verifier on host memory, with variants that are plain functions.

#include "worker/verify/verifier.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "judge/judge.hpp"
#include "judge/rules.hpp"
#include "support/test.hpp"

using namespace culab;

namespace {

/// A case with the input {1, 2, 3, ...}, an output and some scratch, all of one type.
template <class T>
struct Case {
  explicit Case(std::uint32_t kind, std::size_t count = 8) : kind(kind), count(count) {
    in = add("in", CULAB_INPUT);
    out = add("out", CULAB_OUTPUT);
    scratch = add("scratch", CULAB_OUTPUT);
    std::iota(in, in + count, T{1});
    workspace.seal_inputs(Side::host);
  }

  T* add(const char* name, std::uint32_t role) {
    const culab_buffer spec{.role = role,
                            .name = name,
                            .count = count,
                            .element_size = sizeof(T),
                            .element_kind = kind,
                            .id = workspace.buffers.size()};
    duty.writes.insert(spec.id);
    return reinterpret_cast<T*>(
        workspace.buffers.emplace_back(spec, Place::host, true).region(Side::host).data());
  }

  void expect(const std::vector<T>& values, culab_expectation given = {}) {
    wanted = values;
    given.buffer = 1;
    given.constant = values.size() == 1 ? 1 : 0;
    given.values = wanted.data();
    workspace.expect(given);
  }

  /// Gives the kind and message of the failure, or "ok".
  std::string judge(const std::function<void()>& body, int later_runs = 2) {
    verifier.emplace(workspace, duty);
    const auto run = [&](Poison) { body(); };
    try {
      verifier->check_first_run(run);
      while (later_runs-- > 0) verifier->check_later_run(run);
    } catch (const Failure& failure) {
      const Finding finding =
          find_incidents(
              {.incidents = {{failure.symptom, failure.what(), failure.advice, failure.occasion}}})
              .at(0);
      remedy = finding.remedy;
      return std::string(name_of(finding.kind)) + ": " + finding.message;
    }
    result = {};
    verifier->record_checks(result);
    judge_row({}, result);
    return "ok";
  }

  std::string judge_value(T value) {
    return judge([&] { std::fill_n(out, count, value); });
  }

  void copy(const T* from, T* to) const { std::copy_n(from, count, to); }
  void expect_input() { expect({in, in + count}); }

  std::uint32_t kind;
  std::size_t count;
  Workspace workspace;
  Duty duty{"mine", Side::host};
  std::vector<T> wanted;
  std::optional<Verifier> verifier;
  Result result;
  std::string remedy;  // For the last failure.
  T *in, *out, *scratch;
};

}  // namespace

TEST_CASE("a value just inside its tolerance passes and one just outside fails") {
  std::mt19937 random(12);
  for (int i = 0; i < 50; ++i) {
    // Small whole numbers and powers of two, so that each bound is exact.
    const double wanted = (i % 2 == 0 ? 1.0 : -1.0) * static_cast<double>(8 + random() % 1000);
    const auto share = [&] {
      return random() % 3 == 0 ? 0 : std::ldexp(1, -3 - static_cast<int>(random() % 9));
    };
    const culab_expectation tolerance{.absolute = share(), .relative = share(), .typical = share()};
    const double allowed =
        tolerance.absolute + (tolerance.relative + tolerance.typical) * std::abs(wanted);
    Case<float> c(CULAB_FLOATING);
    c.expect({static_cast<float>(wanted)}, tolerance);
    for (const float side : {-1.0F, 1.0F}) {
      const auto edge = static_cast<float>(wanted + side * allowed);
      REQUIRE(c.judge_value(edge) == "ok");
      REQUIRE(c.result.checks.at(0).largest_error == allowed);
      REQUIRE(c.judge_value(std::nextafter(edge, side * INFINITY)).starts_with("wrong_output"));
    }
  }
}

TEST_CASE("advice on a wrong value follows from its type and its error") {
  const auto remedy_for = [](auto c, auto right, auto wrong) {
    c.expect({right});
    REQUIRE(c.judge_value(wrong).starts_with("wrong_output"));
    return c.remedy;
  };
  const std::string count = remedy_for(Case<int>(CULAB_SIGNED), 8266, 8265);
  CHECK_FALSE(contains(count, "tolerance"));
  CHECK_FALSE(contains(count, "NaN"));
  CHECK_CONTAINS(remedy_for(Case<float>(CULAB_FLOATING), 1.0F, 1.00001F), "tolerance");
  CHECK_CONTAINS(remedy_for(Case<float>(CULAB_FLOATING), 1.0F, NAN), "NaN");
  for (const float far : {2.0F, INFINITY})
    CHECK_FALSE(contains(remedy_for(Case<float>(CULAB_FLOATING), 1.0F, far), "tolerance"));
}

TEST_CASE("narrow floating point has tolerances and readable values") {
  struct Format {
    std::uint16_t one;
    double step;
    const char* two_steps_on;
  };
  const auto try_out = [](auto c, const Format& format) {
    using Bits = std::remove_pointer_t<decltype(c.out)>;
    c.expect({static_cast<Bits>(format.one)}, {.relative = format.step});
    CHECK(c.judge_value(format.one + 1) == "ok");
    CHECK(c.result.checks.at(0).largest_share == 1);
    CHECK_CONTAINS(c.judge_value(format.one + 2),
                   std::string("out[0] is ") + format.two_steps_on + ", and should be 1 within");
  };
  try_out(Case<std::uint16_t>(CULAB_FP16), {0x3C00, 0x1p-10, "1.0019531"});
  try_out(Case<std::uint16_t>(CULAB_BF16), {0x3F80, 0x1p-7, "1.015625"});
  try_out(Case<std::uint8_t>(CULAB_FP8_E4M3), {0x38, 0x1p-3, "1.25"});
  try_out(Case<std::uint8_t>(CULAB_FP8_E5M2), {0x3C, 0x1p-2, "1.5"});
}

TEST_CASE("a wider expected value passes when it is rounded rightly") {
  const Scalar bf16{Scalar::bf16, 2};
  CHECK(passes(bf16, 0x3F80, 1.003, {}));
  CHECK_FALSE(passes(bf16, 0x3F81, 1.003, {}));
  CHECK(passes(bf16, 0x3F81, 1.003, {.absolute = 0.005}));
}

TEST_CASE("integers match exactly unless they have a tolerance and other types always do") {
  Case<std::int64_t> large(CULAB_SIGNED);
  large.expect({INT64_MAX - 1});
  CHECK_CONTAINS(large.judge_value(INT64_MAX - 2), "is 9223372036854775805");

  Case<std::int8_t> small(CULAB_SIGNED);
  small.expect({-5}, {.absolute = 1});
  CHECK(small.judge_value(-6) == "ok");
  CHECK_CONTAINS(small.judge_value(-7), "is -7, and should be -5 within 1");

  Case<std::uint16_t> unknown(CULAB_OPAQUE);
  unknown.expect({0x3F80}, {.absolute = 1});
  CHECK_CONTAINS(unknown.judge_value(0x3F81), "The tolerance was not applied");
}

TEST_CASE("NaN and infinity pass only where they are asked for") {
  Case<float> c(CULAB_FLOATING);
  c.expect({1}, {.absolute = INFINITY});
  CHECK(c.judge_value(NAN) != "ok");
  CHECK(c.judge_value(INFINITY) != "ok");
  c.expect({-INFINITY}, {.relative = 0.1});
  CHECK(c.judge_value(-INFINITY) == "ok");
  CHECK(c.judge_value(-3e38) != "ok");

  c.expect({NAN});
  CHECK_CONTAINS(c.judge_value(NAN), "The expected value of out[0] is NaN");
  c.expect({NAN}, {.nan = 1});
  CHECK(c.judge_value(-NAN) == "ok");
  CHECK(c.judge_value(1) != "ok");
  CHECK(c.judge([] {}, 0) != "ok");
}

TEST_CASE("a variant that uses what its output held is caught by some poison") {
  const auto try_out = [](auto c) {
    c.expect_input();
    for (const bool larger : {true, false}) {
      const auto keep = [&] {
        for (std::size_t i = 0; i < c.count; ++i) {
          const double held = c.out[i], mine = c.in[i];
          c.out[i] = larger ? std::fmax(held, mine) : std::fmin(held, mine);
        }
      };
      CHECK(c.judge(keep) != "ok");
    }
  };
  try_out(Case<float>(CULAB_FLOATING));
  try_out(Case<double>(CULAB_FLOATING));
  try_out(Case<int>(CULAB_SIGNED));
  try_out(Case<unsigned>(CULAB_UNSIGNED));
  try_out(Case<std::int8_t>(CULAB_SIGNED));
}

TEST_CASE("a variant that is right only once is not repeatable") {
  Case<int> c(CULAB_SIGNED);
  c.expect_input();
  std::size_t next = 0;
  const auto from_queue = [&] {
    for (; next < c.count; ++next) c.out[next] = c.in[next];
  };
  CHECK(c.judge(from_queue).starts_with("not_repeatable: It was right in its first run"));
}

TEST_CASE("a change to any byte of an input or a guard zone is damage") {
  std::mt19937 random(3);
  for (int i = 0; i < 40; ++i) {
    Case<std::uint8_t> c(CULAB_UNSIGNED, 1 + random() % 100);
    const std::size_t at = random() % c.count, past = c.count + random() % Region::guard_bytes;
    REQUIRE(c.judge([&] {
               i % 2 == 0 ? c.in[at] ^= 1U << (i % 8) : c.out[past] = 0;
             }).starts_with(i % 2 == 0 ? "changed_input" : "out_of_bounds"));
  }
  Case<double> c(CULAB_FLOATING);
  CHECK(c.judge([&] { std::swap(c.in[2], c.in[5]); }).starts_with("changed_input"));
}

TEST_CASE("a large array is checked to its last element") {
  Case<float> c(CULAB_FLOATING, (1 << 23) + 5);
  c.expect_input();
  for (const std::size_t at : {std::size_t{0}, c.count / 2, c.count - 1}) {
    const auto slip = [&] {
      c.copy(c.in, c.out);
      c.out[at] = -1;
    };
    CHECK_CONTAINS(c.judge(slip), "out[" + std::to_string(at) + "] is -1");
  }
  CHECK(c.judge([&] { c.in[c.count - 2] = 0; }).starts_with("changed_input"));
}

TEST_CASE("scratch is wiped so that an earlier run cannot stand in for a step") {
  Case<float> c(CULAB_FLOATING);
  c.expect_input();
  int runs = 0;
  const auto steps_swapped = [&] {
    if (++runs == 1) c.copy(c.in, c.scratch);
    c.copy(c.scratch, c.out);
    c.copy(c.in, c.scratch);
  };
  CHECK(c.judge(steps_swapped).starts_with("not_repeatable"));
}

TEST_CASE("a table in scratch is told from a cached answer") {
  for (const bool cached : {false, true}) {
    Case<int> c(CULAB_SIGNED);
    c.expect_input();
    int runs = 0;
    const auto body = [&] {
      if (++runs == 1) c.copy(c.in, c.scratch);
      for (std::size_t i = 0; i < c.count; ++i)
        c.out[i] = cached ? c.scratch[i] : c.scratch[0] * c.in[i];
    };
    REQUIRE(c.judge(body) == "ok");
    CHECK(c.verifier.value().kept_scratch() == Strings{"'scratch'"});
    CHECK(c.verifier.value().ignores_inputs([&](Poison) { body(); }) == cached);
    CHECK_FALSE(c.workspace.find_damage());
  }
}

TEST_CASE("a check that zeros would pass verifies nothing") {
  Case<float> c(CULAB_FLOATING);
  for (const auto& [wanted, weak] : {std::pair{1e-5F, true}, {0.0F, true}, {2e-4F, false}}) {
    c.expect({wanted}, {.absolute = 1e-4});
    REQUIRE(c.judge_value(wanted) == "ok");
    CHECK(c.result.verified == !weak);
    CHECK(std::ranges::count(c.result.findings, FindingKind::weak_check, &Finding::kind) ==
          (weak ? 1 : 0));
  }
}

TEST_CASE("a plugin's check is called again only for other values") {
  for (const bool stale : {false, true}) {
    Case<int> c(CULAB_SIGNED);
    int runs = 0, checks = 0;
    c.duty.own_check = [&] {
      ++checks;
      c.verifier.value().note_read(1);
      if (c.out[0] != 1) throw Failure(Symptom::failed_check, "Not one.");
    };
    const std::string verdict = c.judge([&] {
      if (++runs == 1 || !stale) c.copy(c.in, c.out);
    });
    CHECK(verdict ==
          (stale ? "not_repeatable: It was right in its first run, but not in a later one: Not one."
                 : "ok"));
    CHECK(checks == (stale ? 2 : 1));
  }
}

TEST_CASE("what a plugin's check reads gets every poison") {
  Case<int> c(CULAB_SIGNED);
  c.duty.own_check = [&] {
    c.verifier.value().note_read(1);
    if (c.out[0] != 8) throw Failure(Symptom::failed_check, "Not the largest.");
  };
  const auto keep_largest = [&] { c.out[0] = std::max(c.out[0], c.in[7]); };
  CHECK(c.judge(keep_largest, 0) == "ok");
  CHECK(c.judge(keep_largest).starts_with("not_repeatable"));
}

TEST_CASE("a time is not vouched for if nothing checked the output") {
  Case<int> c(CULAB_SIGNED);
  REQUIRE(c.judge_value(1) == "ok");
  CHECK(c.result.not_checked.empty());
  Evidence timed{.seconds = Interval{}};
  c.verifier.value().record_checks(timed);
  CHECK(find_required_gap(timed) != nullptr);
}
