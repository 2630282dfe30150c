// Any bytes can be what two runs of a program printed, or wrote to a file.
#include "subject/program/outputs/comparer.hpp"
#include "subject/program/outputs/not_finite.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace culab;
  const std::string one(data, size / 2), other(data + size / 2, size - size / 2);
  const Outputs first{{standard_output, one}, {"field.npy", one}};
  const Outputs second{{standard_output, other}, {"field.npy", other}};
  for (const Closeness& closeness : {between_schedules, between_programs}) {
    OutputComparer comparer(first, closeness);
    if (comparer.find_difference(first)) std::abort();
    std::ignore = comparer.match(second);
    std::ignore = comparer.resembles(second);
    comparer.learn_from(second);
    std::ignore = comparer.find_difference(second);
  }
  digests_of(first);
  find_printed_nan(one, "/nowhere");
  return 0;
}
