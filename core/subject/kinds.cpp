#include "subject/kinds.hpp"

#include "subject/capture/capture_kind.hpp"
#include "subject/program/program_kind.hpp"

namespace culab {

config::SubjectKinds subject_kinds(const FindPlugin& find_plugin) {
  return {
      program_kind(),
      plugin_kind(find_plugin),
      capture_kind(),
  };
}

}  // namespace culab
