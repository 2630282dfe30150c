// Runs a plugin's jobs in the station's worker, which it starts and replaces as they need.

#include <fmt/format.h>

#include <mutex>

#include "execute/station.hpp"
#include "subject/plugin/parts.hpp"

namespace culab {
namespace {

std::vector<Value> values_of(const Params& params) {
  std::vector<Value> values;
  for (const Param& param : params) values.push_back(param.value);
  return values;
}

class WorkerExecutor : public Executor {
 public:
  WorkerExecutor(const Plugin& plugin, KernelBuilder& builder, Station& station)
      : plugin_(plugin), builder_(builder), station_(station) {
    if (plugin.info.kernels.empty() || station.architecture) return;
    const std::vector<Card> cards = probe_gpus_in_worker(station.environment).cards;
    station.architecture = cards.empty() ? 0 : std::stoi(cards[0].architecture.substr(3));
  }

  void prepare(const std::vector<Params>& sets,
               const std::function<void(std::size_t)>& ready) override {
    const int architecture = station_.architecture.value_or(0);
    builder_.build(plugin_, sets, architecture, [&](std::size_t index, BuiltKernels kernels) {
      std::unique_lock lock(mutex_);
      kernels_[values_of(sets[index])] = std::move(kernels);
      lock.unlock();
      ready(index);
    });
  }

  Attempt attempt(const Job& job) override {
    const Station::Worker& worker = station_.worker;
    const bool spoilt =
        needs_own_process(job.mode) ||
        (!is_probe(job.mode) && (worker.probed || (worker.traced && job.mode != Mode::measure)));
    const Strings command = command_for(job);
    if (worker.command != command || plugin_.info.fresh_process || spoilt) start_afresh();
    if (is_replaced()) return refuse_replaced(job);
    const bool reused = worker.process != nullptr;
    if (!reused)
      station_.worker = {
          std::make_unique<WorkerProcess>(os::Command{
              concat(job.tool, command), concat(station_.environment, job.environment)}),
          command};
    station_.worker.probed |= is_probe(job.mode);
    Attempt attempt = follow_job(station_, with_kernels(job));
    attempt.reused_process = reused;
    return attempt.lost && is_replaced() ? refuse_replaced(job) : attempt;
  }

  void start_afresh() override { station_.worker = {}; }

 private:
  [[nodiscard]] bool is_replaced() const { return stamp_of(plugin_) != plugin_.stamp; }

  [[nodiscard]] Strings command_for(const Job& job) const {
    if (!plugin_.info.python) return worker_command({"serve", plugin_.path});
    return job.tool.empty() ? plugin_.worker : plugin_.worker_under_tool;
  }

  Job with_kernels(Job job) {
    const std::lock_guard lock(mutex_);
    job.kernels = kernels_.at(values_of(job.params));
    return job;
  }

  [[nodiscard]] Attempt refuse_replaced(const Job& job) const {
    const Incident replaced{
        Symptom::gave_up,
        fmt::format("{} of '{}' was replaced or removed during the "
                    "run. Put it back and add --resume, or run again.",
                    plugin_.info.python ? "A file" : "The library", plugin_.info.name)};
    Attempt attempt;
    for (const std::string& variant : job.variants)
      attempt.rows.push_back({.variant = variant, .incidents = {replaced}, .postponed = true});
    return attempt;
  }

  const Plugin& plugin_;
  KernelBuilder& builder_;
  Station& station_;
  std::mutex mutex_;
  std::map<std::vector<Value>, BuiltKernels> kernels_;
};

}  // namespace

std::unique_ptr<Executor> worker_executor(const Plugin& plugin, KernelBuilder& builder,
                                          Station& station) {
  return std::make_unique<WorkerExecutor>(plugin, builder, station);
}

}  // namespace culab
