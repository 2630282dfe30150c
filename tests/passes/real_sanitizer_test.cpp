// The real compute-sanitizer: this machine's, and each one in build/sanitizers, where .ci/run puts
// those of all supported toolkits. Without a GPU it checks its flags and begins its log.

#include "build/toolkit.hpp"
#include "passes/sanitizer.hpp"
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

void check_accepted(const os::Path& tool, SanitizerPass pass, bool thorough, const char* backtrace,
                    const Strings& more) {
  const Sanitizer sanitizer(tool, pass, thorough);
  const Strings command = concat(concat(sanitizer.command(backtrace), more), {"/bin/true"});
  const os::Completed ran = os::run({command});
  INFO(join(command, " ") << "\n" << ran.err << ran.out.substr(0, 200));
  CHECK(sanitizer.started());
  CHECK(ran.err + ran.out == "");
}

}  // namespace

TEST_CASE("the real sanitizer of each toolkit accepts the flags of every pass") {
  for (const os::Path& tool : real_sanitizers()) {
    for (const std::string_view name : names_of(SanitizerPass{})) {
      const SanitizerPass pass = from_name<SanitizerPass>(name).value();
      check_accepted(tool, pass, false, "device", {});
      check_accepted(tool, pass, true, "yes", program_flags);
    }
    check_accepted(tool, SanitizerPass::memcheck, false, "device",
                   concat(program_flags, {"--leak-check=full"}));
  }
}

TEST_CASE("the real sanitizer of each toolkit is asked for whole paths if it takes that flag") {
  for (const os::Path& tool : real_sanitizers()) {
    const bool refuses = contains(os::run({{tool, "--strip-paths=no", "/bin/true"}}).err, "strip");
    INFO(tool);
    CHECK(has(Sanitizer(tool, SanitizerPass::memcheck, false).command(), "--strip-paths=no") ==
          !refuses);
  }
}

TEST_CASE("the real sanitizer of each toolkit is quoted when it cannot do its work") {
  for (const os::Path& tool : real_sanitizers()) {
    const auto problem_with = [&](const Strings& more) {
      const Sanitizer sanitizer(tool, SanitizerPass::memcheck, false);
      const os::Completed ran = os::run({concat(sanitizer.command(), more)});
      return sanitizer.diagnosis({}, ran.err + ran.out).problem;
    };
    INFO(tool);
    CHECK_CONTAINS(problem_with({"--no-such-flag", "/bin/true"}), "option '--no-such-flag'");
    CHECK_CONTAINS(problem_with({"/no/such/program"}), "is not a valid executable");
  }
}
