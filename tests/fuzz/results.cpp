
#include "use_run.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  return culab::test::use_run(culab::parse_results, {data, size});
}
