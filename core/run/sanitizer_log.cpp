#include "run/sanitizer_log.hpp"
namespace culab {
std::vector<Finding> read_sanitizer_log(std::string_view log) {
  return {{.what = std::string(log)}};
}
std::string sanitizer_problem(std::string_view) {
  return "";
}
}  // namespace culab
