// Counters on a real card.

#include "analyse/known_causes.hpp"

using namespace culab;
using namespace culab::test;

namespace {

Run explained(const Sandbox& box, const std::string& config, const Strings& flags = {}) {
  need_gpu();
  REQUIRE(box.run(config, concat({"--explain", "--quick"}, flags)).code == 0);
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

TEST_CASE("GPU: a kernel is explained in a graph and in a long run") {
  const Sandbox box;
  const Run run = explained(box, experiment("launches", "measure: {max_time: 1ms}"));
  REQUIRE(run.results.size() == 3);
  for (const Result& result : run.results) {
    INFO(result.variant << gaps_of(result));
    REQUIRE_FALSE(result.profiles.empty());
    CHECK(result.profiles[0].kernel.name == "by_columns");
    CHECK(result.profiles[0].lines.at(0).place.source.starts_with("out["));
    CHECK(has_finding(result, FindingKind::uncoalesced));
  }
}

TEST_CASE("GPU: the user chooses the kernel and its launch") {
  const std::string config =
      experiment("launches", "measure: {max_time: 1ms}, variants: [several, in_graph]");
  for (const Result& result :
       explained(Sandbox(), config, {"--kernel", "by_rows", "--launch", "2"}).results) {
    INFO(result.variant << gaps_of(result));
    REQUIRE(result.profiles.size() == 1);
    CHECK(result.profiles[0].kernel.grid == "8 × 1,024");
    CHECK(result.profiles[0].counters.stores == 8 * 1024 * 8);
  }
  CHECK_CONTAINS(gaps_of(explained(Sandbox(), config, {"--kernel", "by_row"}).results.at(0)),
                 "Choose among by_rows, by_columns.");
  CHECK_CONTAINS(gaps_of(explained(Sandbox(), config, {"--launch", "2"}).results.at(0)),
                 "by_columns is launched only once.");
}

TEST_CASE("GPU: a program's kernel in a graph is explained at the chosen launch") {
  const Sandbox box;
  box.write("graph.cu", R"(__global__ void square(float* values) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] = pow(values[i] + 1.5, 2.0);
}
int main() {
  float* values = nullptr;
  cudaMalloc(&values, 4096 * 1024 * sizeof(float));
  cudaGraph_t graph;
  cudaGraphExec_t instance;
  cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
  cudaMemsetAsync(values, 0, 4096 * 1024 * sizeof(float), cudaStreamPerThread);
  square<<<4096, 1024, 0, cudaStreamPerThread>>>(values);
  square<<<2048, 1024>>>(values);
  cudaStreamEndCapture(cudaStreamPerThread, &graph);
  cudaGraphInstantiate(&instance, graph);
  for (int i = 0; i < 3; ++i) cudaGraphLaunch(instance, cudaStreamPerThread);
  cudaFree(values);
})");
  const Result result =
      explained(box,
                "experiments: [{program: graph.cu, explain: {kernel: square, launch: 4}, "
                "build: {flags: [--default-stream=per-thread]}}]")
          .results.at(0);
  INFO(gaps_of(result));
  CHECK(result.profiles.at(0).kernel.blocks == 2048);
  CHECK(result.findings.at(0).kind == FindingKind::slow_function);
  CHECK(result.findings.at(0).line == 3);
}

TEST_CASE("GPU: the ladders are right at ragged shapes") {
  need_gpu();
  const Sandbox box;
  for (const std::string& config :
       {experiment("transpose",
                   "measure: {max_time: 1us}, params: {rows: [1, 65], columns: [1, 1000]}"),
        experiment("softmax",
                   "measure: {max_time: 1us}, params: {rows: [1, 515], cols: [1, 33, 700]}"),
        experiment("matmul",
                   "measure: {max_time: 1us}, params: {m: [1, 130], n: [7, 136], k: [1, 36, 257]}"),
        experiment("matmul",
                   "measure: {max_time: 1us}, params: {m: [1, 385], n: [8, 520], k: [8, 328]}")}) {
    const Ran ran = box.run(config, {"--quick"});
    INFO(ran.text);
    CHECK(ran.code == 0);
  }
}
