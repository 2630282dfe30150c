// Any bytes give a UsageError, or an array whose shape fits its data.
#include <cstdlib>

#include "base/error.hpp"
#include "data/array_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace culab;
  for (const NumberType& type : {NumberType{'f', 4}, NumberType{'i', 2}, NumberType{'V', 2}}) {
    try {
      const ArrayData array = parse_array("a.npy", {data, size}, type);
      std::uint64_t bytes = type.bytes;
      for (const std::uint64_t extent : array.shape) bytes *= extent;
      if (bytes != array.bytes.size()) std::abort();
    } catch (const UsageError&) {
      continue;
    }
  }
  return 0;
}
