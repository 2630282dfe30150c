// A plugin, as a subject: workers run its variants, and passes try to break them.
#pragma once

#include "build/kernel_builder.hpp"
#include "passes/probes/probes.hpp"
#include "subject/subject.hpp"

namespace culab {

class PluginSubject : public Subject {
 public:
  explicit PluginSubject(Plugin plugin) : plugin_(std::move(plugin)) {}

  void build(Step& step, Catalog& catalog) override;
  [[nodiscard]] bool runs_variants_together() const override { return true; }
  std::unique_ptr<Executor> executor_for(const Step& step, const Job& job,
                                         Station& station) override;
  [[nodiscard]] Passes passes() const override;

 private:
  Plugin plugin_;
  KernelBuilder builder_;
  std::unique_ptr<Probes> probes_;
};

}  // namespace culab
