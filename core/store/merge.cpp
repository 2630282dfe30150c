#include "store/merge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/error.hpp"
#include "config/stored.hpp"

namespace culab {
namespace {

bool same_cases(const Experiment& left, const Experiment& right) {
  return left.name == right.name && left.cases == right.cases && left.variants == right.variants &&
         names_in(left.subject.params) == names_in(right.subject.params);
}

/// `why` holds only if both made their digests in one way.
[[noreturn]] void refuse_other_digests(const Part& part, const Part& other,
                                       const std::string& why) {
  throw UsageError(fmt::format(
      "{} cannot be merged with {}: {}; run one of them again", part.source, other.source,
      have_like_digests(part.run, other.run)
          ? why
          : "one is from an earlier release, so culab cannot tell whether they ran the same"));
}

void require_same_run(const Part& first, const Part& part) {
  const auto refuse = [&](std::string_view why) {
    throw UsageError(
        fmt::format("{} cannot be merged with {}: {}", part.source, first.source, why));
  };
  if (!config::ask_the_same(part.run, first.run))
    refuse("it comes from another config, or other --set or --only flags");
  if (!std::ranges::equal(part.run.experiments, first.run.experiments, same_cases))
    refuse("its plugins have other variants or parameters");
  for (std::size_t i = 0; i < part.run.experiments.size(); ++i) {
    const Strings files = find_changed_files(part.run.experiments[i], first.run.experiments[i]);
    if (!files.empty()) refuse_other_digests(part, first, files[0] + " held other data");
  }
  if (part.run.shard.count != first.run.shard.count)
    refuse(fmt::format("one is of {} and the other of {}; merge each set by itself first",
                       count_of(part.run.shard.count, "shard"), first.run.shard.count));
  if (part.run.shard.count > 1 && part.run.dealing != first.run.dealing)
    refuse("one is from culab 1, which gave other cases to each shard; run that one again");
}

/// A part that does not know this digest, as one of version 1, is taken on trust.
void require_same_code(const std::vector<Part>& parts, std::string BuildInfo::* kind_of_digest) {
  for (std::size_t e = 0; e < parts[0].run.experiments.size(); ++e) {
    const auto digest_in = [&](const Part& part) {
      return part.run.experiments[e].subject.build.*kind_of_digest;
    };
    const Part* known = nullptr;
    for (const Part& part : parts) {
      if (part.run.results.empty() || digest_in(part).empty()) continue;
      if (known == nullptr) known = &part;
      if (digest_in(part) == digest_in(*known)) continue;
      const SubjectInfo& plugin = part.run.experiments[e].subject;
      refuse_other_digests(
          part, *known,
          fmt::format("it ran another version of the {} '{}'", plugin.kind, plugin.name));
    }
  }
}

std::vector<std::size_t> find_missing(const std::vector<Part>& parts) {
  std::vector<const Part*> by_index(parts[0].run.shard.count + 1);
  for (const Part& part : parts) {
    const Part*& slot = by_index[part.run.shard.index];
    if (slot != nullptr)
      throw UsageError(fmt::format("{} and {} are both shard {}; give one of them", slot->source,
                                   part.source, part.run.shard.index));
    slot = &part;
  }
  std::vector<std::size_t> missing;
  for (std::size_t index = 1; index < by_index.size(); ++index) {
    if (by_index[index] == nullptr || by_index[index]->run.partial) missing.push_back(index);
  }
  return missing;
}

/// Gives each whole run's results a name that no other run has, so that they stand side by side.
void label_runs(std::vector<Part>& parts) {
  std::set<std::string> taken;
  for (Part& part : parts) {
    const Machine& machine = part.run.machine;
    const std::string fallback = machine.cards.empty() ? "no GPU" : machine.cards[0].name;
    std::map<std::string, std::string> labels;
    for (Result& result : part.run.results) {
      const std::string name = result.gpu.empty() ? fallback : result.gpu;
      if (!labels.contains(name)) {
        labels[name] = name;
        for (int number = 2; !taken.insert(labels[name]).second; ++number)
          labels[name] = fmt::format("{} ({})", name, number);
      }
      result.gpu = labels[name];
    }
  }
}

void mention(std::string& list, const std::string& item) {
  if (!contains(list, item)) list += (list.empty() ? "" : "; ") + item;
}

}  // namespace

Run merge(std::vector<Part> parts) {
  for (const Part& part : parts) {
    if (!part.run.missing_shards.empty())
      throw UsageError(
          fmt::format("{} is itself a merge, of only some shards; give those shards in its place",
                      part.source));
    require_same_run(parts[0], part);
  }
  require_same_code(parts, &BuildInfo::source_digest);
  const bool sharded = parts[0].run.shard.count > 1;
  // Whole runs stand side by side, and the binary for each card is usually built for that card.
  if (sharded) require_same_code(parts, &BuildInfo::executable_digest);
  if (sharded) parts[0].run.missing_shards = find_missing(parts);
  if (!sharded && parts.size() > 1) label_runs(parts);

  Run run = std::move(parts[0].run);
  for (std::size_t i = 1; i < parts.size(); ++i) {
    Run& more = parts[i].run;
    std::ranges::move(more.results, std::back_inserter(run.results));
    if (sharded) std::ranges::move(more.open_trials, std::back_inserter(run.open_trials));
    for (const Card& card : more.machine.cards) add_card(run.machine, card);
    mention(run.machine.cpu, more.machine.cpu);
    mention(run.machine.system, more.machine.system);
    for (std::size_t e = 0; e < run.experiments.size(); ++e) {
      BuildInfo& build = run.experiments[e].subject.build;
      build.debug |= more.experiments[e].subject.build.debug;
      if (build.source_digest.empty())
        build.source_digest = more.experiments[e].subject.build.source_digest;
    }
    run.started = std::min(run.started, more.started);
    run.partial |= more.partial;
    run.concurrent |= more.concurrent;
  }
  run.expectations.clear();
  run.shard = {};
  run.source.clear();  // They stay in the part's folder.
  run.partial |= !run.missing_shards.empty();
  return run;
}

}  // namespace culab
