#include "store/journal.hpp"
#include "use_run.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  return culab::test::use_run(culab::parse_journal, {data, size});
}
