#include "model/subject.hpp"

namespace culab {

Unit unit_of_param(const SubjectInfo& plugin, std::string_view name) {
  const ParamInfo* param = find_named(plugin.params, name);
  return param != nullptr ? param->unit : Unit::none;
}

bool on_device(const SubjectInfo& plugin, std::string_view variant) {
  const VariantInfo* found = find_named(plugin.variants, variant);
  return found != nullptr && found->side == Side::device;
}

}  // namespace culab
