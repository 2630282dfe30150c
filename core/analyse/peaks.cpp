#include "analyse/peaks.hpp"

#include <algorithm>

namespace culab {
namespace {

const std::vector<Architecture> architectures{
    {"sm_60", 128, 256, 48},   {"sm_61", 256, 256, 48},   {"sm_70", 128, 1024, 48},
    {"sm_75", 128, 1024, 48},  {"sm_80", 128, 2048, 48},  {"sm_86", 256, 1024, 48},
    {"sm_87", 256, 2048, 64},  {"sm_89", 256, 1024, 48},  {"sm_90", 256, 4096, 48},
    {"sm_100", 256, 8192, 96}, {"sm_101", 256, 8192, 96}, {"sm_103", 256, 8192, 96},
    {"sm_110", 256, 8192, 96}, {"sm_120", 256, 2048, 64}, {"sm_121", 256, 2048, 64}};

/// What the tensor cores of one multiprocessor do in a clock, on dense 16-bit numbers. Cards of one
/// architecture differ in this, so only these are known.
const std::map<std::string, double> tensor_by_card{
    {"V100", 1024}, {"A100", 2048}, {"H100", 4096}, {"H200", 4096}, {"GH200", 4096}};

constexpr double least_operations_for_byte = 10;
constexpr int warp_size = 32, register_grain = 256, schedulers = 4;

int round_up(int value, int grain) {
  return (value + grain - 1) / grain * grain;
}

double tensor_rate(const Card& card) {
  std::string name = card.name;
  std::ranges::replace(name, '-', ' ');
  for (const std::string& word : split(name, ' ')) {
    if (tensor_by_card.contains(word)) return tensor_by_card.at(word);
  }
  return 0;
}

}  // namespace

const Architecture* architecture_of(const Card& card) {
  return find_named(architectures, card.architecture);
}

std::string_view label_of(Arithmetic arithmetic) {
  return words("", "FP32", "FP64", "16-bit tensor", "TF32 tensor")
      .at(static_cast<std::size_t>(arithmetic));
}

std::optional<double> peak_of(const Card& card, Arithmetic arithmetic) {
  const Architecture* known = architecture_of(card);
  if (known == nullptr) return std::nullopt;
  double operations = 0;
  switch (arithmetic) {
    case Arithmetic::unstated: break;
    case Arithmetic::fp32: operations = known->fp32_operations; break;
    case Arithmetic::fp64:
      operations = card.fp64_slowdown > 0 ? known->fp32_operations / card.fp64_slowdown : 0;
      break;
    case Arithmetic::tensor_16: operations = tensor_rate(card); break;
    case Arithmetic::tensor_tf32:
      operations = card.architecture == "sm_70" ? 0 : tensor_rate(card) / 2;
      break;
  }
  const double peak = operations * card.multiprocessors * card.peak_clock;
  return peak > 0 ? std::optional(peak) : std::nullopt;
}

bool is_mostly_arithmetic(const Work& work) {
  return work.flops > least_operations_for_byte * work.bytes;
}

bool is_same_work(const Work& left, const Work& right) {
  return left.bytes == right.bytes || (is_mostly_arithmetic(left) && left.flops == right.flops);
}

std::optional<Occupancy> occupancy_of(const Kernel& kernel, const Card& card) {
  const Multiprocessor room = card.multiprocessor.value_or(Multiprocessor{});
  if (room.threads <= 0 || kernel.threads <= 0 || kernel.registers <= 0) return std::nullopt;
  const int warps = round_up(kernel.threads, warp_size) / warp_size;
  // Each scheduler has its own quarter of the registers.
  const int warps_by_registers = room.registers / schedulers /
                                 round_up(kernel.registers * warp_size, register_grain) *
                                 schedulers;
  const bool before_ampere =
      card.architecture.starts_with("sm_6") || card.architecture.starts_with("sm_7");
  const int shared_grain = before_ampere ? 256 : 128;
  const int shared = round_up(kernel.shared_bytes + room.reserved_shared_bytes, shared_grain);

  using Bound = std::pair<int, std::string_view>;
  const auto [blocks, limit] = std::ranges::min(
      {Bound{room.threads / warp_size / warps, "block size"}, Bound{room.blocks, "block size"},
       Bound{warps_by_registers / warps, "registers"},
       Bound{room.shared_bytes / std::max(1, shared), "shared memory"}},
      {}, &Bound::first);
  return Occupancy{1.0 * blocks * warps * warp_size / room.threads, limit, blocks};
}

bool has_small_grid(const Kernel& kernel, const Card& card) {
  return kernel.blocks > 0 && 2 * kernel.blocks <= card.multiprocessors;
}

}  // namespace culab
