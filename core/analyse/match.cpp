// Which row of an old run stands for which of a new one.

#include <algorithm>
#include <set>

#include "analyse/differences.hpp"

namespace culab {
namespace {

using Row = Outline::Row;

/// As a merge names it, which gives a card even to rows that used none.
std::string card_name(const Run& run, const Row& result) {
  if (!result.gpu.empty()) return std::string(result.gpu);
  return run.machine.cards.empty() ? "no GPU" : run.machine.cards[0].name;
}

bool has_several_cards(const Outline& outline) {
  return std::ranges::any_of(outline.rows, [&](const Row& result) {
    return card_name(outline.run, result) != card_name(outline.run, outline.rows[0]);
  });
}

class Matcher {
 public:
  Matcher(const Outline& before, const Outline& after)
      : twins(after.rows.size()),
        before_(before),
        after_(after),
        by_card_(has_several_cards(before) || has_several_cards(after)) {}

  /// Pairs what is left, taking the old and the new value of each of these defaults for one.
  void pair_rows(const std::vector<ChangedDefault>& changed, bool same_label = false) {
    std::map<std::string, std::vector<const Row*>> waiting;
    for (const Row& result : before_.rows) {
      if (!taken_.contains(&result))
        waiting[key_of(result, before_.run, after_.run, changed)].push_back(&result);
    }
    for (const Row& result : after_.rows) {
      const Row*& own_twin = twins[&result - after_.rows.data()];
      if (own_twin != nullptr) continue;
      auto& candidates = waiting[key_of(result, after_.run, before_.run, changed)];
      const auto twin = std::ranges::find_if(candidates, [&](const Row* old) {
        return follows_defaults(*old, result, changed) &&
               (!same_label || old->label == result.label);
      });
      if (twin == candidates.end()) continue;
      taken_.insert(own_twin = *twin);
      candidates.erase(twin);
    }
  }

  std::vector<const Row*> twins;

 private:
  /// Leaves out parameters that the other run's plugin lacks, so that adding one keeps the match.
  [[nodiscard]] std::string key_of(const Row& result, const Run& own, const Run& other,
                                   const std::vector<ChangedDefault>& changed) const {
    const Experiment* twin = find_named(other.experiments, result.experiment);
    Strings parts;
    for (const Param& param : result.params) {
      const bool either_default = std::ranges::any_of(changed, [&](const ChangedDefault& change) {
        return change.experiment == result.experiment && change.before.name == param.name &&
               (param.value == change.before.value || param.value == change.after.value);
      });
      if (twin != nullptr && find_named(twin->subject.params, param.name) != nullptr &&
          !either_default)
        parts.push_back(param.name + '=' + plain_value(param.value));
    }
    std::ranges::sort(parts);
    parts.insert(parts.end(), {std::string(result.experiment), std::string(result.variant),
                               by_card_ ? card_name(own, result) : ""});
    return join(parts, "\n");
  }

  static bool follows_defaults(const Row& old, const Row& now,
                               const std::vector<ChangedDefault>& changed) {
    return std::ranges::all_of(changed, [&](const ChangedDefault& change) {
      if (change.experiment != now.experiment) return true;
      const Value& from = find_named(old.params, change.before.name)->value;
      const Value& to = find_named(now.params, change.before.name)->value;
      return from == to || (from == change.before.value && to == change.after.value);
    });
  }

  const Outline &before_, &after_;
  bool by_card_;
  std::set<const Row*> taken_;
};

}  // namespace

std::vector<ChangedDefault> find_changed_defaults(const Run& before, const Run& after) {
  std::vector<ChangedDefault> changed;
  for (const Experiment& experiment : after.experiments) {
    const Experiment* old = find_named(before.experiments, experiment.name);
    if (old == nullptr) continue;
    for (const ParamInfo& param : experiment.subject.params) {
      const ParamInfo* old_param = find_named(old->subject.params, param.name);
      if (old_param != nullptr && old_param->value != param.value)
        changed.push_back({experiment.name, *old_param, param});
    }
  }
  return changed;
}

std::vector<const Row*> match_rows(const Outline& before, const Outline& after) {
  Matcher matcher(before, after);
  matcher.pair_rows({}, true);  // Cases may differ in nothing but their labels.
  matcher.pair_rows({});
  if (const auto changed = find_changed_defaults(before.run, after.run); !changed.empty())
    matcher.pair_rows(changed);
  return std::move(matcher.twins);
}

}  // namespace culab
