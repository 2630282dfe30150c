// The real compute-sanitizer: this machine's, and each one in build/sanitizers, where .ci/run puts
// those of all supported toolkits. Without a GPU it checks its flags and begins its log.

#include "build/race_tool.hpp"
#include "build/toolkit.hpp"
#include "passes/sanitizer.hpp"
#include "support/scripted.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

std::vector<os::Path> real_sanitizers() {
  std::vector<os::Path> tools;
  if (const auto own = find_cuda_tool("compute-sanitizer")) tools.push_back(*own);
  std::error_code none;
  for (const auto& toolkit : std::filesystem::directory_iterator(build_folder / "sanitizers", none))
    tools.push_back(toolkit.path() / "bin/compute-sanitizer");
  if (tools.empty()) skip_for_want_of("compute-sanitizer");
  return tools;
}

/// What programs get, besides the flags that plugins get.
const Strings program_flags{"--target-processes=all", "--require-cuda-init=no",
                            "--launch-count=1000"};

void check_accepted(const os::Path& sanitizer, SanitizerTool tool, bool thorough,
                    const std::string& backtrace, const Strings& more) {
  const os::TemporaryFolder folder;
  const SanitizerRun run{.tool = tool,
                         .flags = concat({"--show-backtrace=" + backtrace}, more),
                         .kernels = more.empty() ? Strings{} : Strings{"_Z4fillPf", "add"},
                         .left_out = more.empty() ? Strings{} : Strings{"cublas"}};
  const Strings command =
      concat(sanitizer_command(sanitizer, run, thorough, folder.path()), {"/bin/true"});
  const os::Completed ran = os::run({command});
  INFO(join(command, " ") << "\n" << ran.err << ran.out.substr(0, 200));
  CHECK(exists(folder.path() / "log"));
  CHECK(ran.err + ran.out == "");
}

}  // namespace

TEST_CASE("the real sanitizer of each toolkit accepts the flags of every pass") {
  for (const os::Path& tool : real_sanitizers()) {
    for (const std::string_view name : names_of(SanitizerTool{})) {
      const SanitizerTool pass = from_name<SanitizerTool>(name).value();
      check_accepted(tool, pass, false, "device", {});
      check_accepted(tool, pass, true, "yes", program_flags);
    }
    check_accepted(
        tool, SanitizerTool::memcheck, false, "device",
        concat(program_flags, {"--leak-check=full", "--track-stream-ordered-races=all"}));
  }
}

TEST_CASE("the race detector builds with the Sanitizer API of the oldest and the newest toolkit") {
  std::vector<os::Path> tools = real_sanitizers();
  std::ranges::sort(tools);
  if (!find_cuda_tool("nvdisasm")) skip_for_want_of("nvdisasm");
  const Sandbox box;
  ::setenv("XDG_CACHE_HOME", (box / "cache").c_str(), 1);
  for (const os::Path& sanitizer : {tools.front(), tools.back()}) {
    ::setenv("CULAB_SANITIZER", sanitizer.c_str(), 1);
    const RaceTool tool = find_race_tool();
    INFO(sanitizer);
    REQUIRE(tool.problem == "");
    CHECK(contains(os::read_file(tool.patch), "on_access"));
    CHECK(contains(os::read_file(tool.library), "InitializeInjection"));
  }
  ::unsetenv("CULAB_SANITIZER");
  ::unsetenv("XDG_CACHE_HOME");
}

TEST_CASE("the real sanitizer of each toolkit is asked for whole paths if it takes that flag") {
  for (const os::Path& tool : real_sanitizers()) {
    const bool refuses = contains(os::run({{tool, "--strip-paths=no", "/bin/true"}}).err, "strip");
    INFO(tool);
    CHECK(has(sanitizer_command(tool, {}, false, "/tmp"), "--strip-paths=no") == !refuses);
  }
}

TEST_CASE("the real sanitizer of each toolkit is quoted when it cannot do its work") {
  for (const os::Path& tool : real_sanitizers()) {
    const auto problem_with = [&](const Strings& more) {
      ScriptedExecutor executor([&](const Job& job, const std::string& variant, Attempt& attempt) {
        const os::Completed ran = os::run({concat(job.tool, more)});
        attempt.rows = {{.variant = variant, .output = ran.err + ran.out}};
      });
      const Experiment experiment;
      Bench bench{experiment, executor};
      return gaps_of(run_sanitizer(bench, {"a"}, {}));
    };
    INFO(tool);
    ::setenv("CULAB_SANITIZER", tool.c_str(), 1);
    CHECK_CONTAINS(problem_with({"--no-such-flag", "/bin/true"}), "option '--no-such-flag'");
    CHECK_CONTAINS(problem_with({"/no/such/program"}), "is not a valid executable");
    ::unsetenv("CULAB_SANITIZER");
  }
}
