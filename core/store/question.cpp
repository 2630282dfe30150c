#include "store/question.hpp"

#include "config/config.hpp"

namespace culab {

bool ask_the_same(const Run& left, const Run& right) {
  if (left.fingerprint == right.fingerprint) return true;
  const auto essence = config::essence_of(left.config);
  return left.options == right.options && essence && essence == config::essence_of(right.config);
}

}  // namespace culab
