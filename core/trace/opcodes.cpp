#include "trace/opcodes.hpp"

namespace culab {

InstructionKind kind_of(const sass::Instruction& instruction) {
  using enum InstructionKind;
  const auto is = [&](auto... opcodes) { return instruction.is(opcodes...); };
  const auto has = [&](auto... parts) { return (instruction.has(parts) || ...); };
  if (is("FADD", "FMUL", "FFMA", "FADD2", "FMUL2", "FFMA2", "FSETP", "FSEL", "FMNMX", "FCHK"))
    return fp32;
  if (is("DADD", "DMUL", "DFMA", "DSETP", "DMNMX")) return fp64;
  if (is("F2F") && has(".F64.F32", ".F32.F64")) return conversion;
  if (is("MUFU", "I2F", "F2I", "F2F", "FRND")) return special;
  if (is("IMAD", "IADD", "IADD3", "VIADD", "IMUL", "LEA", "LOP3", "SHF", "ISETP", "IABS", "SEL",
         "IMNMX", "VIMNMX", "PRMT"))
    return integer;
  if (instruction.opcode.ends_with("MMA"))
    return instruction.opcode.ends_with("GMMA") || instruction.opcode.starts_with("UTC") ? wgmma
                                                                                         : mma;
  if (is("LDG", "LD", "LDGSTS")) {
    const std::string name = instruction.text.substr(0, instruction.text.find(' ')) + ".";
    const auto takes = [&](auto... bits) { return ((name.find(bits) != name.npos) || ...); };
    return takes(".64.", ".128.", ".256.") ? wide_load : narrow_load;
  }
  if (is("STG", "ST")) return store;
  if (is("LDS", "STS", "LDSM", "STSM")) return shared;
  if (is("ATOM", "ATOMG", "ATOMS", "RED", "REDG")) return atomic;
  if (is("TEX", "TLD", "TLD4", "SULD", "SUST")) return texture;
  return other;
}

const char* mark_of(const sass::Instruction& instruction) {
  const auto calls = [&](auto... names) {
    return instruction.is("CALL") && (instruction.has(names) || ...);
  };
  // A division of integers starts from the reciprocal of the divisor, which is rounded up.
  if ((instruction.is("I2F") && instruction.has(".RP ")) ||
      calls("_div_s", "_div_u", "_rem_s", "_rem_u"))
    return marks::integer_division;
  if (calls("__internal_accurate_pow")) return marks::power;
  if (calls("_div_rn_", "_rcp_rn_", "_dblrcp_")) return marks::precise_division;
  if (calls("sqrt_rn_")) return marks::precise_root;
  if (instruction.is("UTMALDG"))
    return instruction.has(".MULTICAST") ? marks::multicast : marks::tma;
  return nullptr;
}

}  // namespace culab
