// Blame and retries, with no process.

#include "execute/executor.hpp"

#include <random>

#include "support/scripted.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

const Incident crash{Symptom::process_died, "It crashed."};

/// "a b:process_died", in the order of the names.
std::string summary_of(const Outcome& outcome) {
  Strings rows;
  for (const Evidence& row : outcome.rows) {
    rows.push_back(row.variant);
    for (const Incident& incident : row.incidents)
      rows.back().append(":").append(name_of(incident.symptom));
  }
  std::ranges::sort(rows);
  return join(rows, " ");
}

/// Those whose names start with "bad" crash.
void crash_if_bad(const Job& /*job*/, const std::string& variant, Attempt& attempt) {
  attempt.printed[variant] = "from " + variant;
  if (variant.starts_with("bad")) {
    attempt.lost = crash;
  } else {
    attempt.rows.push_back(timed_row(variant));
  }
}

}  // namespace

TEST_CASE("a crash is confirmed alone, and the others go on in a new process") {
  ScriptedExecutor executor(crash_if_bad);
  const Outcome outcome = run_to_end(executor, {.variants = {"a", "bad", "c"}});
  CHECK(summary_of(outcome) == "a bad:process_died c");
  CHECK(executor.log == Strings{"measure a bad c", "measure bad", "measure c"});
  for (const Evidence& row : outcome.rows) CHECK(row.output == "from " + row.variant);
}

TEST_CASE("a crash alone in a fresh process is not tried again") {
  ScriptedExecutor executor(crash_if_bad);
  CHECK(summary_of(run_to_end(executor, {.variants = {"bad"}})) == "bad:process_died");
  CHECK(executor.log.size() == 1);
}

TEST_CASE("a variant that crashes only after another is not blamed") {
  ScriptedExecutor executor([&executor](const Job&, const std::string& variant, Attempt& attempt) {
    if (has(executor.ran_in_process, "spoiler"))
      attempt.lost = crash;
    else
      attempt.rows.push_back(timed_row(variant));
  });
  CHECK(summary_of(run_to_end(executor, {.variants = {"spoiler", "victim"}})) ==
        "spoiler victim:crashed_after_others");
}

TEST_CASE("a hang in the set-up or in a reference falls on all that are left") {
  const auto hanging_in = [](const std::string& running) {
    ScriptedExecutor executor([&](const Job&, const std::string&, Attempt& attempt) {
      attempt.running = running;
      attempt.lost = Incident{Symptom::timed_out, "It hung."};
    });
    return run_to_end(executor, {.variants = {"a", "b"}});
  };
  CHECK(summary_of(hanging_in("")) == "a:timed_out b:timed_out");
  CHECK(summary_of(hanging_in("helper")) == "a:gave_up b:gave_up");
  CHECK(hanging_in("helper").rows.at(0).incidents.at(0).text ==
        "Its reference 'helper' failed. It hung. If it is only slow, raise 'timeout'.");
}

TEST_CASE("damage that nobody owns is traced by timing each variant alone") {
  const auto with_culprit = [](const std::string& culprit) {
    ScriptedExecutor executor([&](const Job& job, const std::string& variant, Attempt& attempt) {
      const bool damaged = culprit.empty() || has(job.variants, culprit);
      if (damaged && job.variants.size() > 1)
        attempt.unblamed = "A guard changed.";
      else
        attempt.rows.push_back(variant == culprit ? Evidence{variant, {{Symptom::overrun}}}
                                                  : timed_row(variant));
    });
    return summary_of(run_to_end(executor, {.variants = {"a", "b", "c"}}));
  };
  CHECK(with_culprit("b") == "a b:overrun c");
  CHECK(with_culprit("") == "a:damage_together b:damage_together c:damage_together");
}

TEST_CASE("a case that fails for what earlier ones leaked gets a fresh process") {
  ScriptedExecutor executor([](const Job&, const std::string& variant, Attempt& attempt) {
    attempt.leaked = attempt.reused_process ? 1e9 : 0;
    attempt.rows.push_back(attempt.reused_process ? Evidence{variant, {{Symptom::cannot_run}}}
                                                  : timed_row(variant));
  });
  CHECK(summary_of(run_to_end(executor, {.variants = {"a"}})) == "a");
  CHECK(summary_of(run_to_end(executor, {.variants = {"a"}})) == "a:starved_by_leaks");
}

TEST_CASE("every variant gets one row, and only those that crash are blamed") {
  std::mt19937 random(27);
  for (int round = 0; round < 300; ++round) {
    Job job;
    Strings wanted;
    for (auto count = 1 + random() % 6; count > 0; --count) {
      const bool bad = random() % 3 == 0;
      job.variants.push_back((bad ? "bad" : "good") + std::to_string(count));
      wanted.push_back(job.variants.back() + (bad ? ":process_died" : ""));
    }
    std::ranges::sort(wanted);
    ScriptedExecutor executor(crash_if_bad);
    REQUIRE(summary_of(run_to_end(executor, job)) == join(wanted, " "));
  }
}
