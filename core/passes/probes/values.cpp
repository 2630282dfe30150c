// Probes other values: other seeds, and then each pattern in each random input by itself.

#include <algorithm>
#include <ranges>

#include "passes/probes/hunt.hpp"

namespace culab {
namespace {

constexpr int other_seeds = 2, early_weights = 8;

/// If values that are far out of range lead to a bad address, they are used as positions or
/// indices. Such values are invalid, and the reference has most likely gone astray on them too.
bool shows_use_as_address(const Probed* probed) {
  const ValuePattern pattern = probed->point.inputs.pattern;
  if (!probed->failure || (pattern != ValuePattern::large && pattern != ValuePattern::negative))
    return false;
  const Symptom symptom = probed->failure->symptom;
  return symptom == Symptom::gpu_fault || symptom == Symptom::process_died ||
         symptom == Symptom::overrun || symptom == Symptom::timed_out;
}

class ValueHunt {
 public:
  ValueHunt(Hunt& hunt, ProbePoint start, Strings variants)
      : hunt_(hunt), start_(std::move(start)), variants_(std::move(variants)) {
    std::erase_if(variants_, [&](const std::string& variant) {
      return std::ranges::any_of(hunt.leads, [&](const Lead& lead) {
        return lead.failed->variant == variant && lead.failed->point.inputs != hunt.base.inputs;
      });
    });
  }

  void probe_seeds() {
    ProbePoint point = start_;
    for (int i = 0; i < other_seeds; ++i) {
      point.inputs.seed = start_.inputs.seed ^ (i + 1);
      take_leads(hunt_.prober.probe(point, variants_));
    }
  }

  /// A layer starts with weights of 1 and biases of 0, which hide that they are left out. So some
  /// weights come first, but not so many that no time is left for the inputs.
  void probe_patterns(const Glimpse& glimpse) {
    Strings inputs, weights;
    for (const CheckedBuffer& buffer : glimpse.buffers) {
      if (buffer.drawn && buffer.floating)
        (buffer.weight ? weights : inputs).push_back(buffer.name);
    }
    for (const std::string& weight : weights | std::views::take(early_weights))
      take_leads(probe_pattern(weight, ValuePattern::varied));
    for (const std::string& input : inputs) probe_patterns_in(input);
    for (const std::string& weight : weights | std::views::drop(early_weights))
      take_leads(probe_pattern(weight, ValuePattern::varied));
    for (const std::string& weight : weights)
      take_leads(probe_pattern(weight, ValuePattern::both_signs));
  }

 private:
  std::vector<const Probed*> probe_pattern(const std::string& buffer, ValuePattern pattern) {
    ProbePoint point = start_;
    point.inputs.buffer = buffer;
    point.inputs.pattern = pattern;
    return hunt_.prober.probe(point, variants_);
  }

  void probe_patterns_in(const std::string& buffer) {
    const auto probe = [&](ValuePattern pattern) { return probe_pattern(buffer, pattern); };
    using enum ValuePattern;
    if (std::ranges::any_of(probe(large), shows_use_as_address) ||
        std::ranges::any_of(probe(negative), shows_use_as_address)) {
      hunt_.leave_out("values",
                      "Values of '" + buffer + "' outside the range of its random numbers",
                      "the code seems to use them as indices or positions. If so, declare their "
                      "valid range with within().");
      return take_leads(probe(ties));
    }
    for (const ValuePattern pattern : {negative, both_signs, zero_rows, ties, large, row_scales,
                                       large_mean, very_negative, masks})
      take_leads(probe(pattern));
    if (hunt_.bench.experiment.subject.python) take_leads(probe(strided));
  }

  /// One lead is enough for a variant.
  void take_leads(const std::vector<const Probed*>& results) {
    for (const Probed* probed : results) {
      if (probed->answer != Answer::wrong) continue;
      hunt_.leads.push_back({probed});
      std::erase(variants_, probed->variant);
    }
  }

  Hunt& hunt_;
  ProbePoint start_;
  Strings variants_;
};

}  // namespace

void probe_values(Hunt& hunt) {
  const Glimpse& glimpse = hunt.prober.probe_one(hunt.base, hunt.variants.at(0)).glimpse;
  if (std::ranges::none_of(glimpse.buffers, &CheckedBuffer::input)) return;
  const SubjectInfo& subject = hunt.bench.experiment.subject;
  if (std::ranges::none_of(glimpse.buffers, &CheckedBuffer::drawn))
    return hunt.leave_out("values", "Other values",
                          subject.python ? "culab changes only inputs that are plain random "
                                           "numbers, such as those of culab.normal or torch.rand."
                          : subject.seeded
                              ? "culab changes only inputs from culab::uniform or culab::normal."
                              : "the plugin was built with an earlier SDK. Rebuild it.");
  ValueHunt values(hunt, hunt.base, hunt.variants);
  values.probe_seeds();
  values.probe_patterns(glimpse);
  if (!hunt.prober.has_time()) hunt.leave_out("values", "Some other values", no_time_to_probe);
}

/// Some faults need both a special value and a second tile.
void probe_values_in_long_cases(Hunt& hunt) {
  constexpr std::int64_t longest = 4096, short_size = 8;
  constexpr double most_elements = 400'000;
  for (const SizeAxis& axis : hunt.layout.sizes) {
    const std::int64_t length = std::min(hunt.layout.largest_of(axis), axis.at_least(longest));
    if (length <= hunt.base.size(axis.name)) continue;
    ProbePoint point = hunt.base;
    for (const SizeAxis& other : hunt.layout.sizes)
      point = point.with(other.name, std::min(point.size(other.name), other.at_least(short_size)));
    point = point.with(axis.name, length);

    Strings right;
    for (const Probed* probed :
         hunt.prober.probe(point, hunt.variants_without_size_lead(), most_elements)) {
      if (probed->answer == Answer::right) right.push_back(probed->variant);
    }
    if (!right.empty())
      ValueHunt(hunt, point, right).probe_patterns(hunt.prober.probe_one(point, right[0]).glimpse);
  }
}

}  // namespace culab
