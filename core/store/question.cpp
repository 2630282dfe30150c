#include "store/question.hpp"

#include "config/wording.hpp"

namespace culab {

bool ask_the_same(const Run& left, const Run& right) {
  if (left.fingerprint == right.fingerprint) return true;
  const auto measured = config::measured_part_of(left.config);
  return left.options == right.options && measured &&
         measured == config::measured_part_of(right.config);
}

}  // namespace culab
