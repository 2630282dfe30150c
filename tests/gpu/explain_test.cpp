// Counters on a real card.

#include "analyse/known_causes.hpp"

using namespace culab;
using namespace culab::test;

namespace {

Run explained(const Sandbox& box, const std::string& config) {
  need_gpu();
  REQUIRE(box.run(config, {"--explain", "--quick"}).code == 0);
  Run run = box.results();
  if (contains(gaps_of(run.results.at(0)), "administrators")) skip_for_want_of("counters");
  return run;
}

}  // namespace

TEST_CASE("GPU: each kernel gets its cause and a clean one no waste") {
  const Sandbox box;
  check_known_causes(explained(box, experiment("causes", "measure: {max_time: 1ms}")));
}

TEST_CASE("GPU: a program's longest kernel is explained at its line") {
  const Sandbox box;
  box.write("columns.cu", R"(__global__ void fill(float* values) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  values[row * 4096 + blockIdx.y] = 1;
}
int main() {
  float* values = nullptr;
  cudaMalloc(&values, 4096 * 4096 * sizeof(float));
  fill<<<dim3(16, 4096), 256>>>(values);
  cudaFree(values);
})");
  const Finding finding =
      explained(box, "experiments: [{program: columns.cu}]").results.at(0).findings.at(0);
  CHECK(finding.kind == FindingKind::uncoalesced);
  CHECK(finding.line == 3);
}

TEST_CASE("GPU: the ladders are right at ragged shapes") {
  need_gpu();
  const Sandbox box;
  for (const std::string& config :
       {experiment("transpose",
                   "measure: {max_time: 1us}, params: {rows: [1, 65], columns: [1, 1000]}"),
        experiment("softmax",
                   "measure: {max_time: 1us}, params: {rows: [1, 515], cols: [1, 33, 700]}"),
        experiment(
            "matmul",
            "measure: {max_time: 1us}, params: {m: [1, 130], n: [7, 136], k: [1, 36, 257]}")}) {
    const Ran ran = box.run(config);
    INFO(ran.text);
    CHECK(ran.code == 0);
  }
}
