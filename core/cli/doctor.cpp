#include <fmt/format.h>

#include "base/error.hpp"
#include "base/system.hpp"
#include "build/catalog.hpp"
#include "build/python.hpp"
#include "build/toolkit.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "cli/wsl.hpp"
#include "execute/worker_process.hpp"
#include "fence/kept_run.hpp"
#include "passes/sanitizer.hpp"
#include "run/runner.hpp"

namespace culab::cli {
namespace {

/// Prints what it finds, and remembers whether anything needs mending.
class Checklist {
 public:
  static void pass(std::string_view what, const std::string& text) { show("ok", what, text); }
  static void note(std::string_view what, const std::string& text) { show("note", what, text); }

  void fail(std::string_view what, const std::string& text) {
    show("FAIL", what, text);
    ++failures;
  }

  std::size_t failures = 0;

 private:
  static void show(std::string_view verdict, std::string_view what, const std::string& text) {
    say(fmt::format("{:<5} {:<14} {}", verdict, what, text));
  }
};

std::string version_of(const os::Path& program, std::string_view word) {
  for (const std::string& line : split(os::run({{program, "--version"}}).out, '\n')) {
    if (contains(line, word)) return line;
  }
  return program;
}

/// Gives the lanes on which a kernel ran, one for each architecture.
std::vector<Strings> examine_gpus(Checklist& checks) {
  const Probe probe = probe_gpus_in_worker();
  if (probe.cards.empty()) {
    checks.fail(contains(probe.problem, "NVIDIA driver") ? "driver" : "GPU",
                probe.problem + " Until then, only host variants run.");
    return {};
  }
  Checklist::pass("driver", "supports CUDA " + probe.cards[0].cuda);
  const auto lanes =
      choose_lanes("all", probe.cards.size(), os::environment("CUDA_VISIBLE_DEVICES"));
  std::map<std::string, Strings> working;
  for (std::size_t i = 0; i < lanes.size(); ++i) {
    const Card& card = probe.cards[i];
    const std::string what = fmt::format("GPU {}", i),
                      name = fmt::format("{} ({}, {})", card.name, card.architecture,
                                         format_quantity(card.memory, Unit::bytes));
    const Probe test = test_gpu_in_worker(lanes[i]);
    if (test.cards.empty()) {
      checks.fail(what, name + ": " + test.problem);
      continue;
    }
    Checklist::pass(what, name + " ran a kernel");
    if (test.cards[0].shared)
      Checklist::note(what, "Another process is using it, which can distort times.");
    if (test.cards[0].draws)
      Checklist::note(what, "It is drawing a desktop or a game, which can distort times.");
    if (test.cards[0].unwatched)
      Checklist::note(what, "NVML does not report its clock, so culab cannot detect throttling.");
    working.emplace(card.architecture, lanes[i]);
  }
  std::vector<Strings> result;
  for (const auto& [architecture, lane] : working) result.push_back(lane);
  return result;
}

void examine_tools(Checklist& checks, Catalog& catalog) {
  const auto nvcc = find_cuda_tool("nvcc");
  if (!nvcc) {
    checks.fail("toolkit",
                "nvcc was not found. Install the CUDA Toolkit, and put its bin on PATH or set "
                "CUDA_HOME; or run pip install nvidia-cuda-nvcc nvidia-cuda-cccl. Built plugins "
                "and Python functions run without it.");
  } else {
    Checklist::pass("toolkit", version_of(*nvcc, "release"));
    try {
      const Plugin sample =
          catalog.find({os::installation() / "share/culab/starter/starter.cu"}, "/");
      Checklist::pass("compiler", "built a plugin with " + sample.info.build.compiler);
    } catch (const UsageError& error) {
      checks.fail(
          "compiler",
          fmt::format("A plugin needs CUDA 12.1 or later, and a g++ that it supports, which "
                      "NVCC_CCBIN can name. {}",
                      error.what()));
    }
  }
}

void examine_sanitizer(Checklist& checks, const std::vector<Strings>& lanes) {
  const auto tool = find_sanitizer();
  if (!tool) {
    return Checklist::note("sanitizer",
                           "compute-sanitizer was not found, so faults get no file and line. It "
                           "comes with the CUDA Toolkit; put it on PATH, or run pip install "
                           "nvidia-cuda-sanitizer-api.");
  }
  const std::string name = "compute-sanitizer " + version_of(*tool, "Version");
  if (lanes.empty())
    return Checklist::note("sanitizer", name + " was not tried, since there is no working GPU");
  for (const Strings& lane : lanes) {
    const std::string problem = try_sanitizer(*tool, lane);
    if (!problem.empty())
      return checks.fail("sanitizer", fmt::format("{} does not work here. {}", name, problem));
  }
  Checklist::pass("sanitizer", name + " checked a test kernel");
}

void examine_plugins(Checklist& checks, Catalog& catalog, const std::vector<Strings>& lanes) {
  Strings sound;
  for (const Plugin& plugin : catalog.listing().plugins) {
    const std::size_t failures = checks.failures;
    for (const Strings& lane : lanes) {
      const Probe test = test_gpu_in_worker(lane, {plugin.path});
      if (test.cards.empty())
        checks.fail("plugins", fmt::format("{} does not run. {}", plugin.path, test.problem));
    }
    if (checks.failures == failures) sound.push_back(plugin.info.name);
  }
  for (const auto& broken : catalog.listing().broken) checks.fail("plugins", broken.message);
  if (!sound.empty())
    Checklist::pass("plugins",
                    listed(sound) + (lanes.empty() ? " load; their GPU code was not tried"
                                                   : " load on the GPU"));
}

void examine_other_tools() {
  const std::string problem = ask_worker({"find-cupti"}, 60).explanation.value_or("");
  if (problem.empty()) {
    Checklist::pass("CUPTI", "It was found, and gives kernel times and counters.");
  } else {
    Checklist::note("CUPTI", problem +
                                 ", or run pip install nvidia-cuda-cupti. Until then, times come "
                                 "from CUDA events, and nothing is traced or explained.");
  }
  if (!find_cuda_tool("nvdisasm"))
    Checklist::note("nvdisasm",
                    "It was not found, so races in global memory are not looked for. It comes with "
                    "the CUDA Toolkit, or run pip install nvidia-cuda-nvdisasm.");
}

void examine_python() {
  constexpr const char* list_frameworks =
      "import importlib.util as u, platform; print(platform.python_version(), *(name for name in "
      "('torch', 'triton', 'cupy', 'jax', 'numpy') if u.find_spec(name)))";
  const auto python = find_python();
  if (!python || !os::is_executable(*python))
    return Checklist::note(
        "Python",
        "python3 is not on PATH, and CULAB_PYTHON names no other. Only .py files need it.");
  const Strings found = split(trimmed(os::run({{*python, "-c", list_frameworks}}).out), ' ');
  if (found.size() < 2)
    return Checklist::note("Python", python->string() +
                                         " has none of torch, triton, cupy, jax and numpy. "
                                         "Activate the environment that has them.");
  Checklist::pass("Python", fmt::format("{} is {}, with {}", python->string(), found[0],
                                        listed({found.begin() + 1, found.end()})));
}

void examine_fence() {
  const std::string& problem = fence::why_no_fence();
  if (problem.empty())
    return Checklist::pass("check runs",
                           "culab's extra runs of a program can be kept from changing your files.");
  Checklist::note("check runs",
                  fmt::format("This machine does not let culab keep its extra runs of a program "
                              "from changing your files ({}), so a "
                              "program runs only once unless you add --safe-to-rerun.",
                              problem));
}

}  // namespace

ExitCode doctor(const Options& options) {
  Catalog catalog(options.plugins);
  Checklist checks;
  const std::vector<Strings> lanes = examine_gpus(checks);
  for (const Trouble& trouble : find_wsl_troubles("/", std::filesystem::current_path())) {
    // A container may get its GPU in another way.
    if (trouble.fatal && lanes.empty()) checks.fail("WSL", trouble.text);
    if (!trouble.fatal) Checklist::note("WSL", trouble.text);
  }
  examine_tools(checks, catalog);
  examine_sanitizer(checks, lanes);
  examine_other_tools();
  examine_python();
  examine_fence();
  examine_plugins(checks, catalog, lanes);
  say(checks.failures == 0 ? "\nAll is well."
                           : fmt::format("\n{} to fix.", count_of(checks.failures, "thing")));
  return checks.failures == 0 ? success : failure;
}

}  // namespace culab::cli
