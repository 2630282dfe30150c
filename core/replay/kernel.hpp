// One build of a captured kernel, ready to run on the replay's memory.
#pragma once

#include <map>
#include <optional>

#include "capture/launch.hpp"
#include "replay/problem.hpp"

namespace culab::replay {

class Kernel {
 public:
  /// `starts` tells where each block is. If it cannot be loaded, it says so when it is run, so that
  /// only its own variant is blamed.
  Kernel(const capture::Launch& launch, const capture::Shape& shape, const std::string& cubin,
         std::vector<std::uint64_t> starts);
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  ~Kernel();

  /// The blocks of those that no longer had their initial values at the launch.
  [[nodiscard]] std::vector<std::size_t> find_variables_set_by_program() const;
  void set_variable(std::size_t block) const;

  /// Throws a Problem.
  void run(CUstream stream);

 private:
  void load(const std::string& cubin);
  void require_same_parameters() const;

  const capture::Launch& launch_;
  capture::Shape shape_;
  std::vector<std::uint64_t> starts_;
  CUmodule module_ = nullptr;
  CUfunction function_ = nullptr;
  std::map<std::size_t, CUdeviceptr> variables_;  // By block.
  std::vector<std::string> arguments_;
  std::optional<Problem> problem_;
};

}  // namespace culab::replay
