// Names the operators of PyTorch, many of whose kernels share a name.
#pragma once

#include "subject/program/trace/debug_info.hpp"
#include "subject/program/trace/result_use.hpp"

namespace culab {

class Operators {
 public:
  /// "aten::sin_" if that operator made the call. Otherwise empty.
  std::string at(const ReturnAddress& call);

 private:
  std::map<std::string, std::map<std::uint64_t, FunctionSymbol>> libraries_;
};

}  // namespace culab
