#include "store/question.hpp"
#include "config/stored.hpp"

namespace culab {

bool ask_the_same(const Run& left, const Run& right) {
  if (left.options != right.options) return false;
  if (left.config == right.config) return true;
  const auto measured = config::measured_part_of(left.config);
  return measured && measured == config::measured_part_of(right.config);
}

}  // namespace culab
