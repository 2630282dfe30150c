// Captures and their edits, and programs against a reference, on a real card.

#include <set>

#include "subject/capture/folder.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

const os::Path captures = source_folder / "tests/fixtures/captures";

Ran capture_into_hot(const Sandbox& box, const std::string& name, const Strings& more = {}) {
  return box.culab(concat({"capture", captures / name, "--out", "hot"}, more));
}

Result edit_of(const Sandbox& box) {
  const Ran ran = box.culab({"run", "hot", "--quick", "--out", "out", "--force"});
  INFO(ran.text);
  return box.results().results.at(1);
}

/// The copy must be verified as it is, and wrong once `right` is replaced.
void check_capture(const Sandbox& box, const std::string& name, const std::string& right,
                   const std::string& wrong, const Strings& more = {}) {
  const Ran ran = capture_into_hot(box, name, more);
  INFO(ran.text);
  REQUIRE(ran.code == 0);
  const Result same = edit_of(box);
  INFO(same.message << findings_of(same));
  CHECK(same.verified);
  std::string text = box.read("hot/" + name);
  box.write("hot/" + name, text.replace(text.find(right), right.size(), wrong));
  CHECK(edit_of(box).status == Status::wrong);
}

}  // namespace

TEST_CASE("GPU: a capture has the members of a struct, with their types, and nothing else") {
  need_gpu();
  const Sandbox box;
  check_capture(box, "struct_of_pointers.cu", "+= 1", "+= 2");
  std::set<std::string> blocks;
  for (const capture::Block& block : open_capture(box / "hot/capture").launch.blocks)
    blocks.insert(block.name + " " + block.type);
  CHECK(blocks == std::set<std::string>{"argument1.position float32", "argument1.speed float32",
                                        "argument1.steps int32"});
}

TEST_CASE("GPU: a capture follows a linked list") {
  need_gpu();
  check_capture(Sandbox(), "linked_list.cu", "*sum = 1", "*sum = 2");
}

TEST_CASE("GPU: a capture has the program's variables, and an edit of an initial value counts") {
  need_gpu();
  check_capture(Sandbox(), "variables.cu", "bias = 1", "bias = 2");
}

TEST_CASE("GPU: a capture has pooled, managed and pinned memory, and is cooperative") {
  need_gpu();
  check_capture(Sandbox(), "kinds_of_memory.cu", "] + 1", "] + 2");
}

TEST_CASE("GPU: a capture tells the end of one allocation from the start of the next") {
  need_gpu();
  check_capture(Sandbox(), "end_pointer.cu", "2 * *at", "3 * *at");
}

TEST_CASE("GPU: a capture has its texture") {
  need_gpu();
  check_capture(Sandbox(), "texture.cu", "0.25F", "0.3F");
}

TEST_CASE("GPU: a capture takes the chosen launch from within a graph") {
  need_gpu();
  const Sandbox box;
  check_capture(box, "graph.cu", "3 *", "4 *", {"--kernel", "triple", "--launch", "2"});
  const int second_input = 3 * 10 + 1 + 10;
  CHECK(box.read("hot/capture/memory-0.bin") ==
        std::string(reinterpret_cast<const char*>(&second_input), sizeof second_input));
}

TEST_CASE("GPU: a launch that cannot be replayed or found is refused, and leaves nothing") {
  need_gpu();
  const Sandbox box;
  CHECK_CONTAINS(capture_into_hot(box, "hidden_pointer.cu").text, "does not do what it did");
  CHECK_CONTAINS(capture_into_hot(box, "hidden_pointer.cu", {"--kernel", "fetc"}).text,
                 "did you mean 'fetch'");
  CHECK_FALSE(exists(box / "hot"));
}

TEST_CASE("GPU: a program that prints none of its results is not verified") {
  need_gpu();
  const Sandbox box;
  box.write("a.cu", R"(#include <cstdio>
__global__ void answer(int* value) { *value = 42; }
int main() {
  int *device, host;
  cudaMalloc(&device, sizeof host);
  answer<<<1, 1>>>(device);
  cudaMemcpy(&host, device, sizeof host, cudaMemcpyDeviceToHost);
  std::printf("Done with 1 block\n");
})");
  box.write("b.cu", box.read("a.cu"));
  CHECK(box.culab({"run", "b.cu", "--reference", "a.cu", "--quick", "--out", "out"}).code == 0);
  const Result row = box.results().results.at(1);
  CHECK_FALSE(row.verified);
  CHECK_CONTAINS(gaps_of(row), "a match proves nothing");
}
