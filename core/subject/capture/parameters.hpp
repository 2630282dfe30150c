// The types of a kernel's parameters, as far as they tell what its memory holds.
#pragma once

#include <deque>
#include <map>
#include <vector>

#include "base/files.hpp"

namespace culab {

struct DataType;

struct Member {
  std::string name;
  std::size_t offset = 0;
  const DataType* type = nullptr;
};

/// A number, a pointer, or a struct. With nothing set, it is unknown.
struct DataType {
  std::string number;  // "float32", if it is one, or consists of nothing else.
  const DataType* pointee = nullptr;
  std::vector<Member> members;
  std::size_t bytes = 0;
};

struct Signature {
  std::vector<Member> parameters;
  std::map<std::string, const DataType*> variables;  // By name.
  std::deque<DataType> types;                        // All that those point to.
};

/// nvcc gives each kernel a host function with its parameters, and each __device__ variable a twin
/// on the host. Without parameters if the executable does not describe that function.
Signature read_signature(const os::Path& executable, const std::string& symbol,
                         std::size_t parameter_count);

/// From the symbol alone, which shows only plain pointers.
Signature demangle_signature(const std::string& symbol);

}  // namespace culab
