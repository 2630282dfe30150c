// The names in a cubin.
#pragma once

#include <string>
#include <vector>

namespace culab::capture {

struct CubinSymbol {
  std::string name;
  bool is_function = false;
};

/// Its functions, and its __device__, __managed__ and __constant__ variables.
std::vector<CubinSymbol> symbols_of(std::string_view cubin);

/// Demangled, and the same in every copy of a source: nvcc puts hashes of the file in private
/// names.
std::string plain_name(const std::string& symbol);

/// "float const*" and "int", from "fill<2>(float const*, int)". None without a list of parameters.
std::vector<std::string> parameter_types_in(std::string_view signature);

/// The symbol of that cubin for what has this symbol in another. Empty if there is none.
std::string find_twin(const std::vector<CubinSymbol>& symbols, const std::string& symbol);

/// Whether a user means this kernel by "scale", "ops::scale<float>" or its symbol.
bool is_named(const std::string& symbol, const std::string& wanted);

}  // namespace culab::capture
