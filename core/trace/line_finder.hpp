// From samples of instructions to the user's lines, and to what kind of work each line does.
#pragma once

#include <map>

#include "model/instruction_kind.hpp"
#include "sass/cubin.hpp"
#include "sass/listing.hpp"
#include "trace/line_sampler.hpp"

namespace culab {

struct LineSamples {
  std::string path;  // Empty where the code has no lines.
  unsigned line = 0;
  std::string stall;
  double count = 0;
  InstructionKind kind = InstructionKind::other;
  std::string mark;  // One that has a mark has no count.
};

/// For the samples of one function and its subroutines. Time in a library's header or routine goes
/// to the user's line that called it.
std::vector<LineSamples> place_samples(const std::vector<sass::Instruction>& code,
                                       const std::vector<CodeSamples>& samples);

/// Disassembles the modules that `keep_loaded_code` has kept, each only once.
class LineFinder {
 public:
  /// Without a path of nvdisasm, samples get no lines.
  explicit LineFinder(std::string nvdisasm) : nvdisasm_(std::move(nvdisasm)) {}

  std::vector<LineSamples> find(const std::string& kernel, const std::vector<CodeSamples>& samples);

 private:
  std::vector<sass::Instruction> read(sass::Cubin& cubin, const std::string& function) const;

  std::string nvdisasm_;
  std::map<std::uint64_t, sass::Cubin> modules_;
};

}  // namespace culab
