// The race detector's reading of code, its rule for two accesses, and its log.

#include "passes/races.hpp"

#include "races/log.hpp"
#include "races/order.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::races;
using namespace culab::test;

namespace {

Code code_of(const Strings& instructions) {
  std::string listing = "\n.text.k:\n";
  for (std::size_t line = 1; line <= instructions.size(); ++line) {
    listing += "//## File \"k.cu\", line " + std::to_string(line) + "\n/*0000*/ " +
               instructions[line - 1] + " ;\n";
  }
  return read_code(listing, "k");
}

Access access(unsigned site, unsigned block, unsigned value = 0) {
  Access made{0};
  made.of.site = site;
  made.of.block = block;
  made.of.bytes = 0xF;
  made.of.value = value;
  return made;
}

/// Between the first access of one block and the last of another. Both have signalled and polled.
Conflict conflict_in(const Strings& instructions, unsigned later_value = 1) {
  const Code code = code_of(instructions);
  const Shadow shadow{.sites = code.sites.data()};
  return find_conflict(shadow, access(1, 0), access(code.sites.size() - 1, 1, later_value), {1, 1},
                       {1, 1});
}

const std::string store = "STG.E [R2.64], R7", load = "LDG.E R7, [R2.64]", fence = "MEMBAR.SC.GPU",
                  atomic = "ATOMG.E.ADD.STRONG.GPU PT, R2, [R2.64], R5";

}  // namespace

TEST_CASE("two accesses race unless they are reads, atomics, or stores of one value") {
  CHECK(conflict_in({store, load}) == Conflict::unordered_threads);
  CHECK(conflict_in({store, store}) == Conflict::unordered_threads);
  CHECK(conflict_in({store, store}, 0) == Conflict::none);
  CHECK(conflict_in({atomic, atomic}) == Conflict::none);
}

TEST_CASE("a hand-over between blocks needs a fence on each side of its flag") {
  CHECK(conflict_in({store, fence, atomic, fence, load}) == Conflict::none);
  CHECK(conflict_in({store, atomic, load}) == Conflict::no_fence_before_signal);
  CHECK(conflict_in({store, fence, atomic, load}) == Conflict::no_fence_after_signal);
}

TEST_CASE("the detector's log names both threads, both lines, and an index that is never read") {
  const Sandbox box;
  box.write("k.cu", "i = blockIdx.x;\nold = x[i];\nx[i] = old + 1;\n");
  Reports reports{};
  reports.slots[5] = {Conflict::unordered_threads, access(1, 1), access(2, 5)};
  const std::string lines = describe_reports(reports, code_of({"S2R R0, SR_CTAID.X", load, store}),
                                             "k", {{4, 2, 1}, {32, 1, 1}});
  const std::vector<Hazard> hazards = read_race_log(lines + lines, box / "").hazards;
  REQUIRE(hazards.size() == 1);
  CHECK(hazards[0].first.place.source == "old = x[i];");
  CHECK(hazards[0].second.place.line == 3);
  CHECK(hazards[0].second.by == "thread (0,0,0) in block (1,1,0)");
  CHECK(hazards[0].ignored_index == "blockIdx.y");
}
