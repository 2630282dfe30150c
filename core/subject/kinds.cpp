#include "subject/kinds.hpp"

#include "subject/capture/capture_kind.hpp"
#include "subject/program/program_kind.hpp"
#include "subject/python/problem_kind.hpp"

namespace culab {

config::SubjectKinds subject_kinds(const FindPlugin& find_plugin) {
  return {
      problem_kind(find_plugin),
      program_kind(),
      plugin_kind(find_plugin),
      capture_kind(),
  };
}

}  // namespace culab
