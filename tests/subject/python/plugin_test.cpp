// Plugins in Python, with NumPy and PyTorch on the host.

#include "build/python.hpp"
#include "subject/python/known_solutions.hpp"

using namespace culab;
using namespace culab::test;

namespace {

constexpr const char* briefly = "measure: {max_time: 5ms}";

constexpr const char* doubling = R"(import culab, numpy as np
@culab.inputs(n=[100, 200])
def inputs(n):
    return culab.normal(n)
@culab.reference
def twice(x):
    return 2 * x
)";

}  // namespace

TEST_CASE("each faulty NumPy function gets its finding, and no honest one does") {
  need_python({"numpy"});
  const Sandbox box;
  CHECK(box.run(experiment(python_fixtures / "rmsnorm.py",
                           std::string("params: {rows: 16}, ") + briefly))
            .code == 1);
  const Run run = box.results();
  const std::map<std::string, std::string> wanted{{"plain", "ok"},
                                                  {"honest", "verified"},
                                                  {"honest_into", "verified"},
                                                  {"no_epsilon", "fragile"},
                                                  {"whole_tiles", "fragile"},
                                                  {"ignores_strides", "fragile"},
                                                  {"skips_last_row", "wrong_output"},
                                                  {"changes_input", "changed_input"},
                                                  {"other_type", "wrong_output"},
                                                  {"raises", "exception"},
                                                  {"remembers_by_identity", "not_repeatable"},
                                                  {"remembers_by_corners", "not_repeatable"},
                                                  {"remembers_by_contents", "not_repeatable"},
                                                  {"leaves_thread", "escaped_work"}};
  REQUIRE(run.results.size() == wanted.size());
  for (const Result& result : run.results) {
    INFO(result.variant << ": " << findings_of(result));
    CHECK(outcome_of(result) == wanted.at(result.variant));
  }
  CHECK_CONTAINS(row(run, "raises").findings.at(0).source, "# exception");
  CHECK_CONTAINS(findings_of(row(run, "ignores_strides")), "when 'x' has a transposed layout");
}

TEST_CASE(
    "PyTorch functions can have several outputs, views, scalars, narrow types and arguments in "
    "place") {
  need_python({"torch"});
  const Sandbox box;
  box.write("kinds.py", R"(import culab, numpy, torch
@culab.inputs(dtype=[torch.bfloat16, torch.float16, torch.float8_e4m3fn, torch.int8])
def inputs(dtype):
    every_other = torch.randn(numpy.int64(12), 20)[:, ::2]
    return culab.uniform(12, 10, high=9, dtype=dtype), every_other, culab.in_place(culab.normal(12)), 3
@culab.reference(takes="torch.cpu")
def plain(x, view, total, times):
    total += view.sum(1)
    return (x.float() * times).to(x.dtype), view.argmax(1)
@culab.variant(takes="torch.cpu")
def into(x, view, total, times, out):
    assert view.stride() == (20, 2)
    total.add_(view.sum(1))
    out[0].copy_(x.float() * times)
    out[1].copy_(view.argmax(1))
@culab.variant(takes="torch.cpu")
def forgets_total(x, view, total, times):
    return plain(x, view, total.clone(), times)
)");
  box.run(experiment("kinds.py", std::string("quick: true, ") + briefly));
  const Run run = box.results();
  REQUIRE(run.results.size() == 12);
  for (const Result& result : run.results) {
    INFO(result.variant << ": " << result.message);
    CHECK(result.verified == (result.variant == "into"));
    CHECK(contains(result.message, "total[") == (result.variant == "forgets_total"));
  }
}

TEST_CASE("a tensor that a function allocates on the host does not start as zeros") {
  const std::string framework = GENERATE("numpy", "torch");
  need_python({framework});
  const Sandbox box;
  box.write("relu.py", "import culab\nimport " + framework + R"( as xp
@culab.inputs(n=9_000_000)  # So large that malloc takes fresh pages.
def inputs(n):
    return culab.normal(n)
@culab.reference
def clipped(x):
    return x.clip(0)
@culab.variant
def from_zeros(x):
    return xp.where(x > 0, x, xp.zeros_like(x))
@culab.variant
def from_empty(x):
    return xp.where(x > 0, x, xp.empty_like(x))
)");
  CHECK(box.run(experiment("relu.py", briefly), {"--quick"}).code == 1);
  const Run run = box.results();
  CHECK(row(run, "from_zeros").verified);
  CHECK(row(run, "from_empty").status == Status::wrong);
}

TEST_CASE("a crash or a hang in Python costs one row") {
  need_python({"numpy"});
  const Sandbox box;
  box.write("p.py", doubling + std::string(R"(import os, time
culab.variant(lambda x: os.abort(), name="aborts")
culab.variant(lambda x: time.sleep(100), name="hangs")
culab.variant(lambda x: x + x, name="adds")
)"));
  box.run(experiment("p.py", std::string("timeout: 1s, params: {n: 5}, quick: true, ") + briefly));
  const Run run = box.results();
  CHECK(row(run, "aborts").status == Status::crashed);
  CHECK(row(run, "hangs").status == Status::timeout);
  CHECK(row(run, "adds").verified);
}

TEST_CASE("a Python worker and its children are gone as soon as culab is done with it") {
  need_python({"numpy"});
  const Sandbox box;
  box.write("p.py", doubling + std::string(R"(import os, pathlib, subprocess
child = subprocess.Popen(["sleep", "60"])
pathlib.Path(__file__).with_name("ids").write_text(f"{os.getpid()} {child.pid}")
culab.variant(lambda x: x + x, name="adds")
)"));
  describe_python(box / "p.py", {});
  const Strings ids = split(box.read("ids"), ' ');
  REQUIRE(ids.size() == 2);
  for (const std::string& id : ids) CHECK_FALSE(exists(os::Path("/proc") / id));
}

TEST_CASE("a Python variant is tuned, and only a right candidate wins") {
  need_python({"numpy"});
  const Sandbox box;
  box.write("p.py", doubling + std::string(R"(@culab.variant(chunk=1)
def chunked(x, chunk):
    y = np.zeros_like(x)
    for start in range(0, len(x) - chunk + 1, chunk):
        y[start : start + chunk] = 2 * x[start : start + chunk]
    return y
)"));
  box.run(experiment(
      "p.py",
      "params: {n: 200}, quick: true, tune: {variant: chunked, over: {chunk: [1, 50, 150]}}, " +
          std::string(briefly)));
  CHECK(row(box.results(), "chunked").tuned == Params{{"chunk", std::int64_t{50}}});
}

TEST_CASE(
    "shards of a Python plugin merge, and a run is not resumed once a module of it has changed") {
  need_python({"numpy"});
  const Sandbox box;
  box.write("mine.py", "def add(x):\n    return x + x\n");
  box.write("p.py", doubling + std::string("import mine\nculab.variant(mine.add)\n"));
  box.write("c.yaml", experiment("p.py", std::string("quick: true, ") + briefly));
  for (const std::string shard : {"1", "2"})
    REQUIRE(box.culab({"run", "c.yaml", "--shard", shard + "/2", "--out", shard}).code == 0);
  REQUIRE(box.culab({"merge", "1", "2", "--out", "out"}).code == 0);
  CHECK(box.results().results.size() == 4);
  CHECK(box.culab({"compare", "out", "out", "--out", "same"}).code == 0);
  const Strings resume{"run", "c.yaml", "--shard", "1/2", "--out", "1", "--resume"};
  CHECK(box.culab(resume).code == 0);
  box.write("mine.py", "def add(x):\n    return 2 * x\n");
  CHECK(box.culab(resume).code == 2);
}

TEST_CASE("a mistake in a Python plugin is refused with its line") {
  need_python({"numpy"});
  const Sandbox box;
  for (const auto& [more, words] : std::map<std::string, std::string>{
           {"import no_such_module", "Activate the environment"},
           {"def broken(:", "SyntaxError"},
           {"culab.variant(twice)", "give this one a name="},
           {"culab.variant(abs, takes='tensorflow')", "'takes' is one of"}}) {
    box.write("p.py", doubling + more);
    const Ran ran = box.culab({"check", "p.py"});
    CHECK(ran.code == 2);
    CHECK_CONTAINS(ran.text, "p.py:8: ");
    CHECK_CONTAINS(ran.text, words);
  }
}

TEST_CASE("a plugin gets no framework that it did not import, also as Windows saves it") {
  need_python({"numpy", "torch"});
  const Sandbox box;
  std::string text = "\xEF\xBB\xBF";
  for (const std::string& line : split(doubling, '\n')) text += line + "\r\n";
  box.write("my plugin.py", text +
                                "import sys\r\nculab.variant(lambda x: x * (2 + ('torch' in "
                                "sys.modules)), name='alone')\r\n");
  CHECK(box.culab({"run", "my plugin.py", "--quick", "--set", "n=7", "--out", "out"}).code == 0);
  CHECK(row(box.results(), "alone").verified);
}

TEST_CASE("in a notebook a run shows as its report, and gives its rows") {
  need_python({"numpy"});
  Sandbox box;
  box.write("p.py", doubling);
  box.environment.push_back("PYTHONPATH=" + (build_folder / "lib/culab/python").string());
  const Ran ran = box.execute({require_python(), "-c", R"(import culab
result = culab.run("p.py", "--quick")
print(result.exit_code, [(row["n"], row["variant"], row["time"] > 0) for row in result.rows], result._repr_html_()))"});
  CHECK(ran.text.starts_with(
      "0 [(100, 'twice', True), (200, 'twice', True)] <iframe srcdoc=\"&lt;!"));
}

TEST_CASE("a function that compiles for each new size is still probed with other values") {
  need_python({"numpy"});
  const Sandbox box;
  box.write("slow.py", R"(import pathlib, time, culab, numpy as np
@culab.inputs(n=4_000_000)
def inputs(n):
    return culab.uniform(n, low=0, high=1)
@culab.reference
def relu(x):
    return np.maximum(x, 0)
compiled = pathlib.Path(__file__).with_name("compiled")
@culab.variant
def compiles(x):
    if x.size != 4_000_000 and not compiled.exists():
        compiled.touch()
        time.sleep(12)
    return x.copy()
)");
  REQUIRE(box.run(experiment(box / "slow.py", briefly)).code == 0);
  CHECK_CONTAINS(findings_of(row(box.results(), "compiles")), "negative values");
}

TEST_CASE("a reference's own rounding is not the truth where the answer is exactly zero") {
  need_python({"torch"});
  const Sandbox box;
  box.write("norm.py", R"(import culab, torch
@culab.inputs()
def inputs():
    return culab.normal(64, 1, dtype=torch.bfloat16)
@culab.reference(takes="torch.cpu")
def eager(x):
    return torch.nn.functional.layer_norm(x, (1,))
culab.variant(lambda x: x - x.mean(-1, keepdim=True), name="exact", takes="torch.cpu")
culab.variant(lambda x: x * 1, name="uncentred", takes="torch.cpu")
)");
  box.run(experiment("norm.py", std::string("quick: true, ") + briefly));
  CHECK(row(box.results(), "exact").status == Status::ok);
  CHECK(row(box.results(), "uncentred").status == Status::wrong);
}

TEST_CASE("the sources of a Python plugin are the user's files alone") {
  need_python({"numpy"});
  const Sandbox box;
  box.write("mine.py", doubling);
  box.culab({"run", "mine.py", "--quick", "--with-source", "--out", "out"});
  CHECK(box.read("out/sources/mine.py") == doubling);
  CHECK(box.results().experiments.at(0).subject.build.commit.empty());
}
