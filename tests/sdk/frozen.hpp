// What the tests of each release's frozen files share.
#pragma once

#include <culab/abi.h>

#include <cstddef>
#include <nlohmann/json.hpp>

#include "judge/judge.hpp"
#include "model/json.hpp"
#include "support/test.hpp"

// Each field keeps its place for good. A new one goes at the end of its struct.
#define AT(type, field, offset) static_assert(offsetof(culab_##type, field) == (offset))

namespace culab::test {

/// Every field of the file is still there when today's code has read, judged and written it: in its
/// place or, if the format has moved it, in the same row.
inline void require_opens_whole(const os::Path& results) {
  const std::string stored = os::read_file(results);
  Run run = parse_results(stored);
  const auto now = nlohmann::json::parse(format_results(run));
  const auto flat = now.flatten(), then = nlohmann::json::parse(stored).flatten();
  for (const auto& field : then.items()) {
    INFO(field.key());
    const Strings path = split(field.key(), '/');
    if (flat.contains(field.key()) && flat.at(field.key()) == field.value()) continue;
    if (field.key() == "/format") {
      REQUIRE(run.upgraded_from == field.value().get<int>());
    } else if (field.key().ends_with("/plugin/program")) {
      REQUIRE(is_program(run.experiments.at(std::stoul(path.at(2))).subject));
    } else if (field.key().ends_with("/poison_matters")) {
      REQUIRE(find_incident(run.results.at(std::stoul(path.at(2))), Symptom::poison_matters));
    } else if (contains(field.key(), "/program/ranges/")) {
      REQUIRE((now.at("results")
                   .at(std::stoul(path.at(2)))
                   .at("ranges")
                   .at(std::stoul(path.at(5)))
                   .at(path.at(6)) == field.value()));
    } else if (field.key() != "/fingerprint") {  // That was a digest of two other fields.
      const Result& row = run.results.at(std::stoul(path.at(2)));
      REQUIRE(contains(findings_of(row) + gaps_of(row), field.value().get<std::string>()));
    }
  }

  const Run before = run;
  judge(run);
  for (std::size_t i = 0; i < run.results.size(); ++i) {
    const Result &kept = before.results[i], &judged = run.results[i];
    REQUIRE(std::tie(kept.status, kept.verified, kept.message) ==
            std::tie(judged.status, judged.verified, judged.message));
    REQUIRE(findings_of(kept) == findings_of(judged));
  }
  for (std::size_t i = 0; i < before.expectations.size(); ++i)
    REQUIRE(before.expectations[i].verdict == run.expectations.at(i).verdict);
}

}  // namespace culab::test
