// Programs: sources, executables and scripts, which run whole and as they are.
#pragma once

#include "config/subject_kind.hpp"
#include "subject/program/program.hpp"
#include "subject/subject.hpp"

namespace culab {

class ProgramSubject : public Subject {
 public:
  explicit ProgramSubject(Program program) : program_(std::move(program)) {}

  void build(Step& step, Catalog& catalog) override;
  [[nodiscard]] bool runs_variants_together() const override { return false; }
  std::unique_ptr<Executor> executor_for(const Step& step, const Job& job,
                                         Station& station) override;
  [[nodiscard]] Passes passes() const override;

  [[nodiscard]] const Program& program() const { return program_; }

 private:
  Program program_;
  bool has_reference_ = false;  // A program that is tuned is its own.
};

config::SubjectKind program_kind();

}  // namespace culab
