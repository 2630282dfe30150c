// Reads the counters or the hot lines of the kernels that the runner names, in place of tracing.

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <sstream>
#include <utility>

#include "injected/log.hpp"
#include "injected/tracing.hpp"
#include "trace/counter_reader.hpp"
#include "trace/cupti.hpp"
#include "trace/launches.hpp"
#include "trace/line_finder.hpp"
#include "trace/ring.hpp"

namespace culab::injected {
namespace {

struct Target {
  std::string symbol;
  double blocks = 0, seconds = 0;
  std::size_t launches_left = 0;  // With the one that is to be read.
};

struct Explainer {
  std::string what;
  std::vector<Target> targets;
  std::optional<std::uint32_t> under_way;
  std::optional<CounterReader> reader;
  std::optional<LineSampler> sampler;
  bool uses_graphs = false;  // Then one sampler serves from before the first is launched.
  LineFinder lines{std::getenv(nvdisasm_variable)};

  bool choose(const KernelLaunch& launch);
  void begin();
  void end(const KernelLaunch& launch);
};

void tell_refusal(const auto& step) {
  try {
    step();
  } catch (const Refused& refusal) {
    send(event::StartUp{.tracer = true, .problem = send_text(refusal.what())});
  }
}

event::TextId send_bytes(const auto& plain) {
  return send_text({reinterpret_cast<const char*>(&plain), sizeof plain});
}

bool Explainer::choose(const KernelLaunch& launch) {
  if (launch.in_graph && what == explain_lines && !std::exchange(uses_graphs, true)) {
    const auto range = std::ranges::minmax(targets, {}, &Target::seconds);
    tell_refusal([&] { sampler.emplace(range.min.seconds, range.max.seconds); });
  }
  for (std::uint32_t index = 0; index < targets.size() && !under_way; ++index) {
    Target& target = targets[index];
    if (target.launches_left == 0 || target.symbol != launch.symbol ||
        (target.blocks != 0 && target.blocks != launch.blocks) || --target.launches_left > 0)
      continue;
    under_way = index;
    return true;
  }
  return false;
}

void Explainer::begin() {
  wait_for_context();
  if (what == explain_lines) {
    const double seconds = targets[*under_way].seconds;
    if (!sampler) sampler.emplace(seconds, seconds);
    return sampler->start();
  }
  reader.emplace(what == explain_hardware ? hardware_counters() : patched_counters(),
                 CounterReader::by_cupti);
  reader->prepare();
  reader->start();
}

void Explainer::end(const KernelLaunch& launch) {
  const std::uint32_t index = *std::exchange(under_way, std::nullopt);
  wait_for_context();
  event::Counted counted{.kernel = index, .launch = send_bytes(record_of(launch))};
  if (sampler) {
    for (const LineSamples& samples : lines.find(launch.symbol, sampler->stop())) {
      send(event::Sampled{index, send_name(samples.path), samples.line, send_name(samples.stall),
                          samples.count, samples.kind, send_name(samples.mark)});
    }
    if (!uses_graphs) sampler.reset();
  } else if (reader) {
    Counters counters;
    reader->stop(counters);
    reader.reset();
    counted.counters = send_bytes(counters);
  }
  send(counted);
}

}  // namespace

bool start_explaining() {
  const char* wanted = std::getenv(explain_variable);
  if (wanted == nullptr) return false;
  static auto& explainer = *new Explainer;
  std::istringstream words(wanted);
  words.imbue(std::locale::classic());
  words >> explainer.what;
  for (Target target;
       words >> target.symbol >> target.blocks >> target.seconds >> target.launches_left;)
    explainer.targets.push_back(target);

  tell_refusal([] {
    if (!open_cupti()) throw Refused(cupti_not_found);
    if (explainer.what == explain_lines) keep_loaded_code();
    follow_graphs();
    hook_launches({[](const KernelLaunch& /*launch*/) { tell_refusal([] { explainer.begin(); }); },
                   [](const KernelLaunch& launch) { tell_refusal([&] { explainer.end(launch); }); },
                   [](const KernelLaunch& launch) { return explainer.choose(launch); }});
  });
  return true;
}

}  // namespace culab::injected
