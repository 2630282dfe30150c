// Programs against a reference, and their tuning. Scripts stand in for them, so no GPU is needed.

#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

Result judged_against(const Sandbox& box, const std::string& original, const std::string& edit,
                      const std::string& keys = "reference: app") {
  box.write_program("app", original);
  box.write_program("edited", edit);
  const Ran ran = box.run("experiments: [{program: [./app, ./edited], " + keys + "}]");
  INFO(ran.text);
  return box.results().results.at(1);
}

}  // namespace

TEST_CASE("an edit is verified if it differs by rounding, and by what varies anyway") {
  const Sandbox box;
  const std::string noise = "echo took $(od -An -N4 -tu4 /dev/urandom) ms; ";
  const Result row = judged_against(box, noise + "echo 1.000000,250.0000 >out.csv",
                                    noise + "echo 1.000001,250.0001 >out.csv");
  CHECK(row.verified);
  CHECK_CONTAINS(box.read("out/report.md"), "Left out: number 1 of \"took");
  CHECK_CONTAINS(box.read("out/report.md"), "gives the same output as `app`");
}

TEST_CASE("an answer says how near an edit's numbers are, unless they are the same") {
  const Sandbox near, same;
  judged_against(near, "echo 45.87588", "echo 45.87870");
  CHECK_CONTAINS(near.read("out/report.md"), "the same output as `app`, to within 0.007%. ");
  judged_against(same, "echo 45.87588 nan", "echo 45.875880 nan");
  CHECK_CONTAINS(same.read("out/report.md"), "the same output as `app`. ");
}

TEST_CASE("an error that only larger numbers hide keeps an edit from being verified") {
  const std::string start = "printf 'residual %e\\n' 1e3 1e1 1e-1 ";
  const Result stalled = judged_against(Sandbox(), start + "1e-3 1e-6", start + "1e-3 1e-3");
  CHECK(stalled.status == Status::ok);
  CHECK_FALSE(stalled.verified);
  CHECK_CONTAINS(gaps_of(stalled), "line 5 of stdout has \"residual 1.000000e-03\"");
  CHECK(judged_against(Sandbox(), start + "1e-3 1e-6", start + "1e-3 1.2e-6").verified);

  const std::string wave = "for i in $(seq 50); do echo 0.8414710; echo -0.9589243; done; echo ";
  CHECK(judged_against(Sandbox(), wave + "1.2e-07", wave + "-3.6e-07").verified);
}

TEST_CASE("raw floats that differ by rounding are not called wrong, and %g's are explained") {
  const auto writing = [](const std::string& second) {  // 1.0F, and another.
    return R"(printf '\000\000\200\077)" + second + "' >u.bin";
  };
  const std::string two = writing(R"(\000\000\000\100)");
  const Result rounded = judged_against(Sandbox(), two, writing(R"(\001\000\000\100)"));
  CHECK(rounded.status == Status::ok);
  CHECK_FALSE(rounded.verified);
  CHECK_CONTAINS(gaps_of(rounded), "u.bin differs from byte 4 on, but only as rounding would");
  CHECK(judged_against(Sandbox(), two, writing(R"(\000\000\100\100)")).status == Status::wrong);

  CHECK_CONTAINS(judged_against(Sandbox(), "echo sum 397369", "echo sum 397366").message,
                 "print a float with %e");
}

TEST_CASE("the largest doubles in a column do not spoil a config's tolerance") {
  const std::string unreached = "printf 'distance %s\\n' 1.797693e+308 1.797693e+308 ";
  const auto status_with = [&](const char* last) {
    return judged_against(Sandbox(), unreached + "2.500000", unreached + last,
                          "reference: app, tolerance: {rel: 1e-3}")
        .status;
  };
  CHECK(status_with("2.500100") == Status::ok);
  CHECK(status_with("2.600000") == Status::wrong);
}

TEST_CASE("a wrong edit is told by its first and its largest difference") {
  const Result row = judged_against(Sandbox(), "printf '1.50\\n2.50\\n3.50\\n' >out.txt",
                                    "printf '1.50\\n2.60\\n9.50\\n' >out.txt");
  CHECK(row.status == Status::wrong);
  CHECK_CONTAINS(row.message,
                 "in 2 of 3 values. First, line 2 of out.txt has \"2.60\" in place of \"2.50\"");
  CHECK_CONTAINS(row.message, "largest difference is where line 3");
}

TEST_CASE("the right numbers in another order are wrong") {
  CHECK_CONTAINS(judged_against(Sandbox(), "seq 5", "seq 5 | tac").message, "in another order");
}

TEST_CASE("an edit gets no credit for the file that the reference wrote") {
  for (const char* keys :
       {"reference: app", "reference: app, safe_to_rerun: true, outputs: out.txt"})
    CHECK_CONTAINS(judged_against(Sandbox(), "echo 7 >out.txt", ":", keys).message,
                   "out.txt is not written");
  const Sandbox box;
  CHECK(judged_against(box, "echo 7 >>log.txt", "echo 7 >>log.txt").verified);
  CHECK(box.read("log.txt") == "7\n7\n");
}

TEST_CASE("an edit is not verified if nothing is left to compare, or the reference fails") {
  for (const char* script : {":", "od -An -N4 -tu4 /dev/urandom", "echo 7; exit 3"}) {
    const Result row = judged_against(Sandbox(), script, "sh ./app; true");
    CHECK_FALSE(row.verified);
    CHECK_CONTAINS(gaps_of(row), "Whether its output is right");
  }
}

TEST_CASE("a program that uses CUDA passes no gate without a GPU") {
  need_program("nvcc");
  Sandbox box;
  box.environment.emplace_back("CUDA_VISIBLE_DEVICES=");
  box.write("app.cu", R"(#include <cstdio>
__global__ void store(int* value) { *value = 7; }
int main() {
  int value = 0, *on_gpu = nullptr;
  cudaMalloc(&on_gpu, sizeof value);
  store<<<1, 1>>>(on_gpu);
  cudaMemcpy(&value, on_gpu, sizeof value, cudaMemcpyDeviceToHost);
  std::printf("%d\n", value);
})");
  REQUIRE(box.execute({"nvcc", "app.cu", "-o", "app"}).code == 0);
  box.write_program("wrapper", "./app");
  CHECK(box.culab({"run", "./app", "--strict", "--out", "alone"}).code == 3);

  CHECK(box.culab({"run", "./wrapper", "--reference", "./app", "--out", "out"}).code == 0);
  const Result edit = row(box.results(), "wrapper");
  CHECK_FALSE(edit.verified);
  CHECK_CONTAINS(find_gap(edit, "reference")->why, "none of its kernels ran");
}

TEST_CASE("a config chooses the outputs and the tolerance") {
  const auto is_verified = [](const std::string& keys) {
    return judged_against(Sandbox(), "echo old; echo 100 >a", "echo new; echo 101 >a",
                          "reference: app, " + keys)
        .verified;
  };
  CHECK(is_verified("outputs: [a], tolerance: {rel: 0.02}"));
  CHECK_FALSE(is_verified("outputs: [a]"));
  CHECK_FALSE(is_verified("tolerance: {rel: 0.02}"));
}

TEST_CASE("without a reference, a program that is like the baseline but differs gets a warning") {
  const Result row = judged_against(Sandbox(), "echo sum 8", "echo sum 9", "name: two");
  CHECK(row.status == Status::ok);
  CHECK(row.findings.at(0).kind == FindingKind::wrong_output);
  CHECK(judged_against(Sandbox(), "echo sum 8", "echo hello", "name: two").findings.empty());
}

TEST_CASE("a reference on the command line gets the same arguments and piped input") {
  const Sandbox box;
  box.write_program("app", "read n; echo $((n * $1))");
  box.write_program("edited", "read n; echo $((n + $1))");
  const auto code_for = [&](const std::string& input) {
    return box
        .execute({"sh", "-c", "echo " + input + " | \"$0\" run ./edited --reference ./app -- 2",
                  build_folder / "bin/culab"})
        .code;
  };
  CHECK(code_for("2") == 0);
  CHECK(code_for("3") == 1);
}

TEST_CASE("only a candidate with the right output can win, and none leaves a file") {
  const Sandbox box;
  box.write_program("app",
                    "echo $1 >>log.txt.$1; case $1 in slow) sleep 0.3; echo 7;; quick) sleep 0.1; "
                    "echo 7;; *) echo 8;; esac");
  const Ran ran = box.run(
      "experiments: [{program: ./app, args: ['{way}'], outputs: stdout, tune: {over: {way: [slow, "
      "quick, cheat]}}}]");
  INFO(ran.text);
  const Result row = box.results().results.at(0);
  CHECK(row.verified);
  CHECK(row.tuned.at(0).value == Value("quick"));
  CHECK(box.read("log.txt.quick") == "quick\n");
  CHECK(box.read("log.txt.cheat") + box.read("log.txt.slow") == "");
}

TEST_CASE("the last of few digits may flip in one number of a thousand, and no more") {
  const auto is_verified = [](const std::string& change) {
    const std::string print = "yes 0.63 | head -n 2000";
    return judged_against(Sandbox(), print, print + " | sed " + change).verified;
  };
  CHECK(is_verified("7s/63/62/"));
  CHECK_FALSE(is_verified("7s/63/61/"));
  CHECK_FALSE(is_verified("7,9s/63/62/"));
}

TEST_CASE(
    "a comparison rules out a regression only if a program's output is known to be the same") {
  const auto compared = [](const std::string& old, const std::string& now,
                           const std::string& keys = "") {
    const Sandbox box;
    box.write("gate.yaml", "experiments: [{program: ./app, measure: {repeats: 2}" + keys + "}]");
    for (const auto& [folder, script] : {std::pair{"old", old}, {"new", now}}) {
      box.write_program("app", script);
      box.culab({"run", "gate.yaml", "--out", folder});
    }
    return box.culab({"compare", "old", "new", "--strict"}).text;
  };
  const std::string noise = "od -An -N4 -tu4 /dev/urandom; ",
                    many = "for i in $(seq 30); do echo 1 >a$i; done; ";
  CHECK_FALSE(contains(compared("echo sum 1000", "echo sum 1000"), "The output of"));
  for (const char* now : {"echo sum 999", "echo sum -nan", "echo FAILED", ":"})
    CHECK_CONTAINS(compared("echo sum 1000", now), "has changed, in stdout");
  CHECK_CONTAINS(compared("echo 1000 >sum.txt", "echo 999 >sum.txt"), "has changed");
  CHECK_CONTAINS(compared(many + "echo 1000", many + "echo 999"), "has changed");
  CHECK_CONTAINS(compared(noise, noise), "was not compared");
  CHECK_CONTAINS(compared("echo 7", "echo 8", ", quick: true"), "was not compared");
  CHECK_FALSE(contains(compared(noise, noise, ", quick: true, outputs: []"), "The output of"));
  CHECK_FALSE(contains(compared(noise + "echo 7 >a", noise + "echo 7 >a", ", outputs: [a]"),
                       "The output of"));
}
