// The functions and source lines of an executable's code, from libdw.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "base/files.hpp"

struct Dwfl;
struct Dwfl_Module;

namespace culab {

struct Frame {
  std::string path;
  int line = 0;

  auto operator<=>(const Frame&) const = default;
};

struct Symbol {
  std::string function;  // Demangled. Empty if the file is stripped.
  Frame frame;           // Empty without debug information.
};

struct FunctionSymbol {
  std::uint64_t end = 0;
  std::string name;  // Mangled.
};

/// Those whose names start with the prefix, by their first address. It reads no debug information,
/// so it is quick even for a huge library.
std::map<std::uint64_t, FunctionSymbol> find_functions(const os::Path& file,
                                                       std::string_view prefix);

class DebugInfo {
 public:
  /// A file that cannot be read has no symbols.
  explicit DebugInfo(const os::Path& file);

  /// One for each level of inlining, innermost first. The address is the file's own.
  [[nodiscard]] std::vector<Symbol> at(std::uint64_t address) const;

 private:
  struct Function {
    std::uint64_t end = 0, offset = 0;  // Of a stretch of its code, and of its entry in the DWARF.
  };

  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_;
  Dwfl_Module* module_ = nullptr;
  std::map<std::uint64_t, Function> functions_;  // By the start of that stretch.
};

}  // namespace culab
