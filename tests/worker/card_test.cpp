// Cards that are described, with a stand-in for NVML.

#include "worker/gpu.hpp"

#include <dlfcn.h>

#include <cmath>

#include "report/report.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

TEST_CASE("an integrated GPU has no peak bandwidth") {
  cudaDeviceProp properties{};
  properties.memoryBusWidth = 256;
  CHECK(describe_card(properties, 1e9, 2e9).peak_bandwidth == 128e9);
  properties.integrated = 1;
  CHECK(describe_card(properties, 1e9, 2e9).peak_bandwidth == 0);
}

TEST_CASE("a desktop on the card and a sensor that is missing are both said") {
  // Loaded first, it is what its name finds.
  void* const mock = dlopen((fixture_plugins / "mocks/libnvidia-ml.so.1").c_str(), RTLD_NOW);
  REQUIRE(mock != nullptr);
  const auto read = [](const char* uuid, const char* address) {
    Run run;
    add_readings(run.machine.cards.emplace_back(), Sensors(uuid, address));
    return std::pair(run.machine.cards[0], join(caveats(run), " "));
  };
  const auto [desktop, of_desktop] = read("GPU-desktop", "");
  CHECK_CONTAINS(of_desktop, "a desktop or a game");
  CHECK(std::lround(desktop.link_bandwidth / 1e8) == 315);

  const auto [instance, of_instance] = read("GPU-instance", "0000:01:00.0");
  CHECK((of_instance.empty() && instance.link_bandwidth > 0));
  CHECK_CONTAINS(read("GPU-jetson", "").second, "could not be read");
  dlclose(mock);
}
