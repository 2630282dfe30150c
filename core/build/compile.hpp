// Compiles a plugin, a program or the kernels of one file, unless the cache has it already.
#pragma once

#include "base/files.hpp"
#include "model/plugin.hpp"

namespace culab {

enum class Product : std::uint8_t { plugin, program, cubin };

struct CompileRequest {
  Product product = Product::plugin;
  std::vector<os::Path> sources;  // The first gives the name.
  Strings flags, libraries;
  os::Path folder;         // Where relative paths in those start.
  std::vector<int> cards;  // Architectures, by number.
};

struct Compiled {
  os::Path file;
  std::string flags;
  std::string digest;  // Of all that went into it.
  std::string source_digest;
  Strings sources;       // The user's own files among those.
  std::string warnings;  // As the compilers wrote them.
};

/// Throws UsageError with nvcc's words.
Compiled compile(const CompileRequest& request);

/// The same if the cache has it, and otherwise nothing.
std::optional<Compiled> find_compiled(const CompileRequest& request);

/// The cause and its remedy, if the compiler's warnings show that the source overrides a value
/// that was given to that macro. Otherwise empty.
std::string explain_redefined(const std::string& macro, const std::string& warnings,
                              const os::Path& source);

/// Throws UsageError if the compiler's warnings show that the source overrides a -D of that macro.
void refuse_redefined(const std::string& macro, const std::string& warnings,
                      const os::Path& source);

/// The compiler's words, after the cause if that is one which they do not make plain.
std::string explain_failure(const os::Path& source, const std::string& printed,
                            const os::Path& nvcc);

}  // namespace culab
