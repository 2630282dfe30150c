#include "subject/python/python_subject.hpp"

#include <fmt/format.h>

#include "subject/plugin/plugin_subject.hpp"
#include "subject/program/read.hpp"

namespace culab {
namespace {

/// In seconds. An extension of PyTorch takes a minute or more to compile.
constexpr double python_timeout = 180, most_compiling_in_probe = 30;

/// PyTorch says so when code needs its own allocator, as the graphs of torch.compile do.
bool needs_torchs_allocator(const Evidence& row) {
  const Incident* raised = find_incident(row, Symptom::raised);
  return raised != nullptr && contains(raised->text, "CUDAPluggableAllocator does not yet support");
}

class PythonExecutor : public Executor {
 public:
  PythonExecutor(std::unique_ptr<Executor> workers, double timeout)
      : workers_(std::move(workers)), timeout_(timeout) {}

  void prepare(const std::vector<Params>& sets,
               const std::function<void(std::size_t)>& ready) override {
    workers_->prepare(sets, ready);
  }

  Attempt attempt(const Job& asked) override {
    Job job = asked;
    job.limit_to_compile =
        is_probe(job.mode) ? std::min(timeout_, most_compiling_in_probe) : timeout_;
    if (is_unchecked(job.mode)) job.environment.emplace_back("CULAB_UNGUARDED=1");
    if (own_allocator_) job.environment.emplace_back("CULAB_TORCH_ALLOCATOR=1");
    Attempt outcome = workers_->attempt(job);
    if (own_allocator_ || std::ranges::none_of(outcome.rows, needs_torchs_allocator))
      return outcome;
    own_allocator_ = true;
    start_afresh();
    return attempt(asked);
  }

  void start_afresh() override { workers_->start_afresh(); }

 private:
  std::unique_ptr<Executor> workers_;
  double timeout_;
  bool own_allocator_ = false;
};

class PythonSubject : public PluginSubject {
 public:
  PythonSubject(Plugin plugin, Isolation isolation)
      : PluginSubject(std::move(plugin)), isolation_(isolation) {}

  [[nodiscard]] bool runs_variants_together() const override {
    return isolation_ == Isolation::none;
  }

  std::unique_ptr<Executor> executor_for(const Step& step, const Job& job,
                                         Station& station) override {
    auto executor = std::make_unique<PythonExecutor>(
        PluginSubject::executor_for(step, job, station), time_limit(step.experiment));
    if (isolation_ == Isolation::each_variant) executor->start_afresh();
    return executor;
  }

 private:
  Isolation isolation_;
};

}  // namespace

Strings read_python_settings(const config::SubjectNode& node) {
  Strings arguments;
  node.experiment.read("tolerance", [&](const config::Node& value) {
    const Closeness tolerance = config::read_tolerance(value, node.mistakes);
    arguments = {"--tolerance", fmt::format("{}", tolerance.relative),
                 fmt::format("{}", tolerance.absolute)};
  });
  return arguments;
}

void use_python_subject(Plugin plugin, Isolation isolation, const config::SubjectNode& node,
                        Step& step) {
  if (node.experiment.find("timeout") == nullptr) step.experiment.timeout = python_timeout;
  step.subject = std::make_shared<PythonSubject>(std::move(plugin), isolation);
}

}  // namespace culab
