// What a subject, such as a plugin or a program, says about itself.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "model/kernel_file.hpp"
#include "model/value.hpp"

namespace culab {

CULAB_NAMED_ENUM(Side, device, host);

/// What a parameter is, if it takes any text.
CULAB_NAMED_ENUM(TextKind, none, text, file);

/// The parameter's type is that of its default `value`.
struct ParamInfo {
  std::string name;
  std::string help;
  Value value;
  Value min;  // Numbers only.
  Value max;
  Strings choices;
  Unit unit = Unit::none;
  TextKind text = TextKind::none;
  std::int64_t multiple_of = 0;  // Of a whole number; 0 for any.
  std::vector<Value> sweep;      // The values of its cases, where a config gives it none.
  bool required = false;         // Each case must set it, and `value` only gives its type.
};

struct VariantInfo {
  std::string name;
  std::string help;
  Side side = Side::device;
  bool on_request = false;  // It runs only if a config names it.
};

struct MetricInfo {
  std::string name;
  std::string help;
  Unit unit = Unit::none;
};

struct BuildInfo {
  std::string compiler;
  Strings architectures;  // "sm_90"
  std::string flags;      // Known only if culab compiled it.
  std::string digest;     // Of the library or, if culab compiled it, of all that went into it.
  bool debug = false;
  std::string
      source_digest;    // The same wherever, and for whichever card, it is built. May be empty.
  std::string commit;   // Of the git checkout that holds the user's sources, if one does.
  bool edited = false;  // Whether they differ from that commit.
  std::string executable_digest;  // Of the programs that were given as binaries. May be empty.
};

struct SubjectInfo {
  std::string name;
  std::string summary;
  std::vector<ParamInfo> params;
  std::vector<VariantInfo> variants;
  std::vector<MetricInfo> metrics;
  std::vector<KernelFile> kernels;
  BuildInfo build;
  bool fresh_process = false;
  bool seeded = false;           // It says which inputs are random, and draws them with our seed.
  bool aligned_buffers = false;  // It is not meant for buffers that start anywhere.
  bool python = false;           // Its variants are Python functions, which return their outputs.
  std::string kind = "plugin";   // The key that names it in a config.
};

/// Whether its runs are whole processes, whose right output culab does not know.
inline bool is_program(const SubjectInfo& subject) {
  return subject.kind == "program";
}

Unit unit_of_param(const SubjectInfo& plugin, std::string_view name);
bool on_device(const SubjectInfo& plugin, std::string_view variant);

}  // namespace culab
