// Whether a program looks at the result of a call. That cannot be seen at run time, so this follows
// the result through the machine code, from the return address on:
//
//   call cudaFree           call cudaFree
//   test eax, eax  (read)   xor eax, eax  (dropped)
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace culab {

struct ReturnAddress {
  std::string file;  // An executable or a library.
  std::uint64_t address = 0;
};

/// `callers` starts with the address to which the call returns, and goes outwards. False if any
/// path tests the result, computes with it, stores it or passes it to a function. Nothing if none
/// was seen to, but some path could not be followed.
std::optional<bool> drops_result(const std::vector<ReturnAddress>& callers);

}  // namespace culab
