// Reads the counters or the hot lines of the kernels that the runner names, in place of tracing.

#include <cstdlib>
#include <optional>
#include <sstream>

#include "injected/log.hpp"
#include "injected/tracing.hpp"
#include "trace/counter_reader.hpp"
#include "trace/cupti.hpp"
#include "trace/launches.hpp"
#include "trace/line_sampler.hpp"
#include "trace/ring.hpp"

namespace culab::injected {
namespace {

struct Target {
  std::string symbol;
  double blocks = 0, seconds = 0;
  bool taken = false;
};

struct Explainer {
  std::string what;
  std::vector<Target> targets;
  std::optional<std::uint32_t> under_way;
  std::uint32_t thread = 0;  // That launches it.
  std::optional<CounterReader> reader;
  std::optional<LineSampler> sampler;

  void begin(const KernelLaunch& launch);
  void end(std::uint32_t index);
};

void Explainer::begin(const KernelLaunch& launch) {
  for (std::uint32_t index = 0; index < targets.size() && !under_way; ++index) {
    Target& target = targets[index];
    if (target.taken || target.blocks != launch.blocks || target.symbol != launch.symbol) continue;
    target.taken = true;
    wait_for_context();
    if (what == explain_lines) {
      sampler.emplace(target.seconds, target.seconds).start();
    } else {
      reader.emplace(what == explain_hardware ? hardware_counters() : patched_counters(),
                     CounterReader::by_cupti);
      reader->prepare();
      reader->start();
    }
    under_way = index;
    thread = thread_id();
  }
}

void Explainer::end(std::uint32_t index) {
  wait_for_context();
  if (sampler) {
    for (const LineSamples& samples : sampler->stop()) {
      send(event::Sampled{index, send_name(samples.path), samples.line, send_name(samples.stall),
                          samples.count});
    }
    return sampler.reset();
  }
  Counters counters;
  reader->stop(counters);
  reader.reset();
  send(event::Counted{index,
                      send_text({reinterpret_cast<const char*>(&counters), sizeof counters})});
}

void tell_refusal(const auto& step) {
  try {
    step();
  } catch (const Refused& refusal) {
    send(event::StartUp{.tracer = true, .problem = send_text(refusal.what())});
  }
}

}  // namespace

bool start_explaining() {
  const char* wanted = std::getenv(explain_variable);
  if (wanted == nullptr) return false;
  static auto& explainer = *new Explainer;
  std::istringstream words(wanted);
  words.imbue(std::locale::classic());
  words >> explainer.what;
  for (Target target; words >> target.symbol >> target.blocks >> target.seconds;)
    explainer.targets.push_back(target);

  tell_refusal([] {
    if (!open_cupti()) throw Refused(cupti_not_found);
    if (explainer.what == explain_lines) keep_loaded_code();
    hook_launches(
        {[](const KernelLaunch& launch) { tell_refusal([&] { explainer.begin(launch); }); },
         [](const KernelLaunch& /*launch*/) {
           if (!explainer.under_way || explainer.thread != thread_id()) return;
           tell_refusal([] { explainer.end(*explainer.under_way); });
           explainer.under_way.reset();
         }});
  });
  return true;
}

}  // namespace culab::injected
