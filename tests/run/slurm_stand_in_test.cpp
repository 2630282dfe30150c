// --slurm on clusters that are described by scripts in place of sbatch and squeue.

#include "base/system.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

std::string config_with_shards(int shards) {
  return experiment("misbehave", "variants: good, params: {n: [1, 2], timed: false}") +
         "slurm: {shards: " + std::to_string(shards) + "}\n";
}

/// Two tasks wait until squeue has been asked once, and have run when it is asked again.
void add_cluster(Sandbox& box) {
  box.write_program("bin/sbatch", R"(for last; do :; done; cp "$last" task; echo 7)");
  box.write_program("bin/squeue", R"(
    if [ ! -e asked ]; then touch asked; echo PENDING; exit; fi
    for id in 1 2; do SLURM_ARRAY_TASK_ID=$id env -u LD_PRELOAD sh task >out/shards/$id.log 2>&1; done)");
  box.environment.push_back("PATH=" + (box / "bin").string() + ":" + os::environment("PATH"));
}

}  // namespace

TEST_CASE("Slurm's shards are merged on a file system that remembers their absence") {
  Sandbox box;
  add_cluster(box);
  box.environment.push_back("LD_PRELOAD=" + (fixture_plugins / "mocks/libnfs.so").string());
  box.environment.emplace_back("ASAN_OPTIONS=verify_asan_link_order=0:protect_shadow_gap=0");
  const Ran ran = box.run(config_with_shards(2), {"--slurm"});
  INFO(ran.text);
  CHECK(ran.code == 0);
  CHECK(box.results().results.size() == 2);
}

TEST_CASE("Slurm's script, which holds the values of --set, is not left in the run's folder") {
  Sandbox box;
  add_cluster(box);
  REQUIRE(box.run(config_with_shards(2), {"--slurm", "--set", "delay=1ms"}).code == 0);
  CHECK_CONTAINS(box.read("task"), "delay=1ms");
  CHECK(box.execute({"grep", "-rl", "SLURM_ARRAY_TASK_ID", "out"}).text.empty());
}
