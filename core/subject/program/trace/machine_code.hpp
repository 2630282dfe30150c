// The instructions of an executable or library, as far as they move values between registers and
// pass on control. x86-64 and AArch64; the only user of Capstone.
#pragma once

#include <elf.h>

#include <cstdint>
#include <fstream>
#include <optional>
#include <vector>

#include "base/files.hpp"

namespace culab {

/// A bit for each general register, whatever part of it is named.
using Registers = std::uint32_t;

struct CallingConvention {
  Registers result = 0;
  Registers arguments = 0;
  Registers preserved = 0;  // By every function that is called.
};

struct Instruction {
  enum class Flow : std::uint8_t { next, branch, jump, call, tail_call, back, stop };

  Flow flow = Flow::next;
  std::uint64_t next = 0;
  std::optional<std::uint64_t> target;  // Nothing if it is known only at run time.
  Registers reads = 0, writes = 0;
  bool copies = false;  // It only moves the register that it reads to the one that it writes.
};

class MachineCode {
 public:
  explicit MachineCode(const os::Path& file);
  MachineCode(const MachineCode&) = delete;
  MachineCode& operator=(const MachineCode&) = delete;
  ~MachineCode();

  [[nodiscard]] CallingConvention convention() const;

  /// The address is the file's own. Nothing if the file cannot be read, or
  /// has no instruction there that Capstone knows.
  std::optional<Instruction> at(std::uint64_t address);

 private:
  std::ifstream file_;
  std::vector<Elf64_Phdr> segments_;  // Those that hold code.
  bool arm_ = false;
  std::size_t capstone_ = 0;
};

}  // namespace culab
