#include "replay/kernel.hpp"

#include "capture/pointers.hpp"
#include "capture/symbols.hpp"
#include "trace/driver.hpp"

namespace culab::replay {

Kernel::Kernel(const capture::Launch& launch, const capture::Shape& shape, const std::string& cubin,
               std::vector<std::uint64_t> starts)
    : launch_(launch), shape_(shape), starts_(std::move(starts)), arguments_(launch.arguments) {
  try {
    load(read_file(cubin));
  } catch (const Problem& problem) {
    problem_ = problem;
  }
}

Kernel::~Kernel() {
  if (module_ != nullptr) DRIVER(cuModuleUnload)(module_);
}

void Kernel::load(const std::string& cubin) {
  const std::vector<capture::CubinSymbol> symbols = capture::symbols_of(cubin);
  const std::string symbol = capture::find_twin(symbols, launch_.symbol);
  if (symbol.empty())
    throw Problem("The source no longer has the kernel " + capture::plain_name(launch_.symbol) +
                  ". Keep its name and parameters; if it is a template, also keep a launch of it, "
                  "so that it is instantiated.");
  require(DRIVER(cuModuleLoadData)(&module_, cubin.data()), "loading the kernel");
  require(DRIVER(cuModuleGetFunction)(&function_, module_, symbol.c_str()), "loading the kernel");
  require_same_parameters();
  // Where these are refused, so is the launch, and that tells more.
  DRIVER(cuFuncSetAttribute)(function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                             static_cast<int>(shape_.shared_bytes));
  DRIVER(cuFuncSetAttribute)(function_, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);

  std::vector<std::uint64_t> starts = starts_;
  for (std::size_t index = 0; index < launch_.blocks.size(); ++index) {
    const capture::Block& block = launch_.blocks[index];
    const std::string twin =
        block.variable.empty() ? "" : capture::find_twin(symbols, block.variable);
    CUdeviceptr address = 0;
    std::size_t bytes = 0;
    if (twin.empty() ||
        DRIVER(cuModuleGetGlobal_v2)(&address, &bytes, module_, twin.c_str()) != CUDA_SUCCESS)
      continue;
    if (bytes != block.bytes)
      throw Problem("The variable " + block.name +
                    " has a different size than it had in the captured program. Keep its size, or "
                    "capture the new program.");
    starts[index] = variables_[index] = address;
  }
  for (std::string& argument : arguments_) capture::relocate(argument, launch_.blocks, starts);
}

void Kernel::require_same_parameters() const {
  const auto slots = parameter_slots_of(function_);
  if (!slots) throw Problem("Replaying needs a driver for CUDA 12.4 or later.");
  for (std::size_t index = 0; index <= arguments_.size(); ++index) {
    const std::size_t size = index < slots->size() ? (*slots)[index].size : 0;
    if (size != (index < arguments_.size() ? arguments_[index].size() : 0))
      throw Problem("Parameter " + std::to_string(index + 1) +
                    " of the kernel was added, removed or changed in size since the capture. Keep "
                    "its parameters, or capture the new program.");
  }
}

std::vector<std::size_t> Kernel::find_variables_set_by_program() const {
  std::vector<std::size_t> set;
  for (const auto& [block, address] : variables_) {
    std::string initial(launch_.blocks[block].bytes, '\0'), captured = initial;
    require(DRIVER(cuMemcpyDtoH_v2)(initial.data(), address, initial.size()), "reading a variable");
    require(DRIVER(cuMemcpyDtoH_v2)(captured.data(), starts_[block], captured.size()),
            "reading a variable");
    if (initial != captured) set.push_back(block);
  }
  return set;
}

void Kernel::set_variable(std::size_t block) const {
  if (!variables_.contains(block)) return;
  require(
      DRIVER(cuMemcpyDtoD_v2)(variables_.at(block), starts_[block], launch_.blocks[block].bytes),
      "setting a variable");
  require(DRIVER(cuCtxSynchronize)(), "setting a variable");
}

/// The worker restores and compares buffers, so a variable that changes is copied from and to its
/// own.
void Kernel::run(CUstream stream) {
  if (problem_) throw Problem(*problem_);
  const auto copy_changing_variables = [&](bool inwards) {
    for (const auto& [block, address] : variables_) {
      if (!launch_.blocks[block].changed) continue;
      require(DRIVER(cuMemcpyDtoDAsync_v2)(inwards ? address : starts_[block],
                                           inwards ? starts_[block] : address,
                                           launch_.blocks[block].bytes, stream),
              "copying a variable");
    }
  };
  copy_changing_variables(true);
  const CUresult result = capture::start(launch_, function_, shape_, arguments_, stream);
  if (result == CUDA_ERROR_INVALID_VALUE) {
    constexpr int invalid_configuration = 9;  // The runtime's word for it.
    throw Problem("the launch", static_cast<CUresult>(invalid_configuration));
  }
  require(result, "the launch");
  copy_changing_variables(false);
}

}  // namespace culab::replay
