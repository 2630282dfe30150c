#include "analyse/next_step.hpp"

namespace culab {
namespace {

const char* next_step_on_tensor_cores(const Profile& profile, const Card& card) {
  const auto uses = [&](const char* mark) { return has(profile.mix.marks, mark); };
  if (card.architecture != "sm_90") return "";
  if (profile.mix.share_of(InstructionKind::wgmma) == 0)
    return "On this card, wmma and mma cannot reach the tensor cores' peak. Use wgmma, with which "
           "four warps multiply straight from shared memory.";
  if (!uses(marks::tma) && !uses(marks::multicast))
    return "Its threads copy the tiles themselves, while the tensor cores wait. Have TMA copy them "
           "into a pipeline of several stages, ahead of their use.";
  if (profile.kernel.blocks > card.multiprocessors)
    return "The tensor cores wait while a block starts and while it stores. Specialise the warps, "
           "so that one loads while the others multiply, and use persistent blocks that each work "
           "through many tiles.";
  if (!uses(marks::multicast))
    return "Little is left to gain. Blocks in a cluster can share a tile by multicast, which "
           "spares L2 and power.";
  return "";
}

}  // namespace

std::string next_step_for(const Profile& profile, const Card& card) {
  if (profile.mix.share_of(InstructionKind::mma, InstructionKind::wgmma) > 0)
    return next_step_on_tensor_cores(profile, card);
  constexpr double mostly = 0.7;
  if (profile.mix.share_of(InstructionKind::fp32) >= mostly &&
      profile.mix.share_of(InstructionKind::shared) > 0)
    return "Nearly all of its instructions are FP32 arithmetic already. To get much further, do "
           "fewer operations or use tensor cores.";
  return "";
}

}  // namespace culab
