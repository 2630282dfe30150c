#include "subject/program/trace/machine_code.hpp"

#include <capstone/capstone.h>

#include <algorithm>
#include <array>
#include <span>

namespace culab {
namespace {

// Capstone 4 says of some operands that they are written when they are read, as in AArch64's
// `cmp w0, #0`. So this goes by the names of instructions, and takes a doubtful operand as read.

using Flow = Instruction::Flow;

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](auto start) { return name.starts_with(start); });
}

/// The bit for a register that is one of `count` in a row, of which `first` has `first_bit`.
Registers bit_in_row(unsigned name, unsigned first, unsigned count, unsigned first_bit = 0) {
  return name >= first && name < first + count ? 1U << (name - first + first_bit) : 0;
}

/// In the order of their encoding.
Registers x86_bit(unsigned name) {
  static const std::vector<std::vector<unsigned>> first_eight{
      {X86_REG_RAX, X86_REG_EAX, X86_REG_AX, X86_REG_AL, X86_REG_AH},
      {X86_REG_RCX, X86_REG_ECX, X86_REG_CX, X86_REG_CL, X86_REG_CH},
      {X86_REG_RDX, X86_REG_EDX, X86_REG_DX, X86_REG_DL, X86_REG_DH},
      {X86_REG_RBX, X86_REG_EBX, X86_REG_BX, X86_REG_BL, X86_REG_BH},
      {X86_REG_RSP, X86_REG_ESP, X86_REG_SP, X86_REG_SPL},
      {X86_REG_RBP, X86_REG_EBP, X86_REG_BP, X86_REG_BPL},
      {X86_REG_RSI, X86_REG_ESI, X86_REG_SI, X86_REG_SIL},
      {X86_REG_RDI, X86_REG_EDI, X86_REG_DI, X86_REG_DIL}};
  for (std::size_t i = 0; i < first_eight.size(); ++i) {
    if (std::ranges::count(first_eight[i], name) > 0) return 1U << i;
  }
  return bit_in_row(name, X86_REG_R8, 8, 8) | bit_in_row(name, X86_REG_R8D, 8, 8) |
         bit_in_row(name, X86_REG_R8W, 8, 8) | bit_in_row(name, X86_REG_R8B, 8, 8);
}

Registers x86_bits(std::initializer_list<unsigned> names) {
  Registers bits = 0;
  for (const unsigned name : names) bits |= x86_bit(name);
  return bits;
}

Flow x86_flow(const cs_insn& code) {
  const cs_x86_op& first = code.detail->x86.operands[0];
  switch (code.id) {
    case X86_INS_CALL:
    case X86_INS_SYSCALL: return Flow::call;
    case X86_INS_RET: return Flow::back;
    case X86_INS_JMP:  // Through a fixed place, it goes to a function of a shared library.
      return first.type == X86_OP_MEM && first.mem.base == X86_REG_RIP ? Flow::tail_call
                                                                       : Flow::jump;
    case X86_INS_UD2:
    case X86_INS_HLT:
    case X86_INS_INT3: return Flow::stop;
    default: return code.mnemonic[0] == 'j' ? Flow::branch : Flow::next;
  }
}

Instruction read_x86(const cs_insn& code) {
  Instruction instruction{.flow = x86_flow(code)};
  if (code.id == X86_INS_NOP) return instruction;  // Padding, which names rax.
  const cs_detail& detail = *code.detail;
  const std::span operands(detail.x86.operands, detail.x86.op_count);
  const bool two_registers =
      operands.size() == 2 && operands[0].type == X86_OP_REG && operands[1].type == X86_OP_REG;
  if (two_registers && operands[0].reg == operands[1].reg &&
      starts_with_any(code.mnemonic, {"xor", "sub", "sbb"}))
    return {.writes = x86_bit(operands[0].reg)};

  const bool overwrites =
      starts_with_any(code.mnemonic, {"mov", "vmov", "lea", "pop", "set", "cvt", "vcvt"}) ||
      (code.id == X86_INS_IMUL && operands.size() == 3);
  for (const cs_x86_op& operand : operands) {
    const bool written = overwrites && &operand == operands.data();
    if (operand.type == X86_OP_REG)
      (written ? instruction.writes : instruction.reads) |= x86_bit(operand.reg);
    if (operand.type == X86_OP_MEM)
      instruction.reads |= x86_bit(operand.mem.base) | x86_bit(operand.mem.index);
    if (operand.type == X86_OP_IMM) instruction.target = operand.imm;
  }
  for (const unsigned name : std::span(detail.regs_read, detail.regs_read_count))
    instruction.reads |= x86_bit(name);
  for (const unsigned name : std::span(detail.regs_write, detail.regs_write_count))
    instruction.writes |= x86_bit(name);
  instruction.copies = two_registers && code.id == X86_INS_MOV;
  return instruction;
}

Registers arm_bit(unsigned name) {
  return bit_in_row(name, ARM64_REG_W0, 31) | bit_in_row(name, ARM64_REG_X0, 29) |
         bit_in_row(name, ARM64_REG_X29, 1, 29) | bit_in_row(name, ARM64_REG_X30, 1, 30);
}

Flow arm_flow(std::string_view name) {
  if (name == "b" || name == "br" || name.starts_with("bra")) return Flow::jump;
  if (starts_with_any(name, {"b.", "cbz", "cbnz", "tbz", "tbnz"})) return Flow::branch;
  if (starts_with_any(name, {"bl", "svc"})) return Flow::call;
  if (name.starts_with("ret")) return Flow::back;
  return name == "brk" ? Flow::stop : Flow::next;
}

/// How many of the first operands it writes without reading them.
std::size_t arm_destinations(std::string_view name) {
  if (arm_flow(name) != Flow::next ||
      starts_with_any(name, {"st", "cmp", "cmn", "tst", "ccm", "movk", "bf", "cas", "swp", "ldadd",
                             "ldclr", "ldeor", "ldset", "ldsm", "ldum"}))
    return 0;
  return name.starts_with("ldp") ? 2 : 1;
}

Instruction read_arm(const cs_insn& code) {
  const std::string_view name = code.mnemonic;
  Instruction instruction{.flow = arm_flow(name)};
  const std::span operands(code.detail->arm64.operands, code.detail->arm64.op_count);
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const cs_arm64_op& operand = operands[i];
    if (operand.type == ARM64_OP_REG)
      (i < arm_destinations(name) ? instruction.writes : instruction.reads) |= arm_bit(operand.reg);
    if (operand.type == ARM64_OP_MEM)
      instruction.reads |= arm_bit(operand.mem.base) | arm_bit(operand.mem.index);
    if (operand.type == ARM64_OP_IMM && name != "svc") instruction.target = operand.imm;
  }
  instruction.copies = name == "mov" && instruction.writes != 0;
  return instruction;
}

template <class Record>
bool read_record(std::ifstream& file, std::uint64_t offset, Record& record) {
  file.clear();
  file.seekg(static_cast<std::streamoff>(offset));
  return !file.read(reinterpret_cast<char*>(&record), sizeof record).fail();
}

}  // namespace

MachineCode::MachineCode(const os::Path& file) : file_(file, std::ios::binary) {
  Elf64_Ehdr header{};
  if (!read_record(file_, 0, header)) return;
  arm_ = header.e_machine == EM_AARCH64;
  if (!arm_ && header.e_machine != EM_X86_64) return;
  if (cs_open(arm_ ? CS_ARCH_ARM64 : CS_ARCH_X86, arm_ ? CS_MODE_ARM : CS_MODE_64, &capstone_) !=
      CS_ERR_OK)
    return;
  cs_option(capstone_, CS_OPT_DETAIL, CS_OPT_ON);
  for (std::size_t i = 0; i < header.e_phnum; ++i) {
    Elf64_Phdr segment{};
    if (read_record(file_, header.e_phoff + i * header.e_phentsize, segment) &&
        segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0)
      segments_.push_back(segment);
  }
}

MachineCode::~MachineCode() {
  if (capstone_ != 0) cs_close(&capstone_);
}

CallingConvention MachineCode::convention() const {
  if (arm_) return {.result = 1, .arguments = 0xFF, .preserved = 0x7FFU << 19};  // x19 to x29.
  return {x86_bit(X86_REG_RAX),
          x86_bits({X86_REG_RDI, X86_REG_RSI, X86_REG_RDX, X86_REG_RCX, X86_REG_R8, X86_REG_R9}),
          x86_bits({X86_REG_RBX, X86_REG_RBP, X86_REG_R12, X86_REG_R13, X86_REG_R14, X86_REG_R15})};
}

std::optional<Instruction> MachineCode::at(std::uint64_t address) {
  const auto segment = std::ranges::find_if(
      segments_, [&](const Elf64_Phdr& one) { return address - one.p_vaddr < one.p_filesz; });
  if (segment == segments_.end()) return std::nullopt;
  std::array<std::uint8_t, 15> bytes{};  // The longest instruction. The file may end before that.
  read_record(file_, segment->p_offset + address - segment->p_vaddr, bytes);

  cs_insn* code = nullptr;
  if (cs_disasm(capstone_, bytes.data(), file_.gcount(), address, 1, &code) == 0)
    return std::nullopt;
  Instruction instruction = arm_ ? read_arm(*code) : read_x86(*code);
  instruction.next = address + code->size;
  cs_free(code, 1);
  return instruction;
}

}  // namespace culab
