// From what CUDA and NVML say of a card to its description. It needs no GPU.

#include <fmt/format.h>

#include "base/digest.hpp"
#include "worker/gpu.hpp"

namespace culab {

std::string uuid_of(const cudaDeviceProp& properties) {
  std::string text = "GPU";
  for (int i = 0; i < 16; ++i) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += fmt::format("{:02x}", static_cast<unsigned char>(properties.uuid.bytes[i]));
  }
  return text;
}

Card describe_card(const cudaDeviceProp& properties, double sm_clock, double memory_clock) {
  // An integrated GPU gives its own clock as the memory's, so its peak is unknown.
  const bool integrated = properties.integrated != 0;
  return {.id = short_digest(uuid_of(properties), 6),
          .name = properties.name,
          .architecture = fmt::format("sm_{}{}", properties.major, properties.minor),
          .multiprocessors = properties.multiProcessorCount,
          .memory = static_cast<double>(properties.totalGlobalMem),
          .l2_cache = static_cast<double>(properties.l2CacheSize),
          .peak_bandwidth = integrated ? 0 : 2 * memory_clock * properties.memoryBusWidth / 8,
          .peak_clock = sm_clock,
          .integrated = integrated,
          .multiprocessor = Multiprocessor{properties.maxThreadsPerMultiProcessor,
                                           properties.maxBlocksPerMultiProcessor,
                                           properties.regsPerMultiprocessor,
                                           static_cast<int>(properties.sharedMemPerMultiprocessor),
                                           static_cast<int>(properties.reservedSharedMemPerBlock)}};
}

void add_readings(Card& card, const Sensors& sensors) {
  card.driver = sensors.driver();
  card.shared = sensors.shared();
  card.draws = sensors.draws();
  card.link_bandwidth = sensors.link_bandwidth();
  card.unwatched = sensors.sm_clock() == 0;
}

}  // namespace culab
