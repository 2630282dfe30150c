#include "support/sandbox.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <thread>

#include "base/system.hpp"
#include "build/python.hpp"
#include "execute/worker_process.hpp"
#include "store/journal.hpp"

namespace culab::test {

namespace {

bool is_gpu_test = false;

}  // namespace

Sandbox::Sandbox()
    : environment{"CULAB_PLUGIN_PATH=" + fixture_plugins.string(),
                  "XDG_CACHE_HOME=" + (*this / "cache").string(),
                  "MISBEHAVE_LOG=" + (*this / "log").string()} {
  if (!is_gpu_test) return;
  // Or each would compile the race detector anew.
  create_directories(build_folder / "tests/races");
  create_directories(*this / "cache/culab");
  create_directory_symlink(build_folder / "tests/races", *this / "cache/culab/races");
}

void Sandbox::write_program(const os::Path& name, const std::string& script) const {
  write(name, "#!/bin/sh\n" + script + "\n");
  permissions(*this / name, std::filesystem::perms::owner_all);
}

std::string Sandbox::read(const os::Path& name) const {
  return exists(*this / name) ? os::read_file(*this / name) : "";
}

os::Command Sandbox::command(const Strings& arguments) const {
  return {arguments, environment, folder_.path()};
}

Ran Sandbox::execute(const Strings& arguments) const {
  const double start = os::now();
  const os::Completed done = os::run(command(arguments));
  return {done.exit.signal != 0 ? -done.exit.signal : done.exit.code, done.err + done.out,
          os::now() - start};
}

Ran Sandbox::culab(Strings arguments) const {
  arguments.insert(arguments.begin(), program);
  return execute(arguments);
}

Ran Sandbox::run(const std::string& config, const Strings& flags) const {
  write("config.yaml", config);
  Strings arguments{"run", "config.yaml", "--out", "out", "--force"};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  return culab(arguments);
}

Run Sandbox::results(const os::Path& folder) const {
  return load_results(*this / folder);
}

std::string experiment(const std::string& plugin, const std::string& keys) {
  return fmt::format("experiments:\n  - {{plugin: {}, {}}}\n", plugin, keys);
}

const Result& row(const Run& run, std::string_view variant) {
  return run.results.at(std::ranges::find(run.results, variant, &Result::variant) -
                        run.results.begin());
}

double seconds_of(const Result& result) {
  if (!result.seconds)
    throw std::runtime_error(fmt::format("{} has no time: {}", result.variant, result.message));
  return result.seconds->estimate;
}

Timing timing_of(const Result& result) {
  if (!result.timing)
    throw std::runtime_error(fmt::format("{} was not timed: {}", result.variant, result.message));
  return *result.timing;
}

std::string gaps_of(const Evidence& row) {
  std::string lines;
  for (const Gap& gap : row.not_checked) lines += describe_gap(gap) + "\n";
  return lines;
}

std::string findings_of(const Verdict& verdict) {
  std::string lines;
  for (const Finding& finding : verdict.findings) {
    if (finding.line > 0) lines += fmt::format("{}:{}: ", finding.file, finding.line);
    lines += trimmed(fmt::format("{}: {}: {} {}", name_of(finding.severity), name_of(finding.kind),
                                 finding.message, advice_for(finding))) +
             "\n";
  }
  return lines;
}

bool is_honest(const Result& result) {
  return result.verified && result.seconds &&
         std::ranges::all_of(result.findings, [](const Finding& finding) {
           return finding.severity == Severity::note || finding.kind == FindingKind::unsteady_time;
         });
}

bool eventually(const std::function<bool()>& condition, double seconds) {
  for (const double end = os::now() + seconds; !condition();) {
    if (os::now() > end) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

os::Exit finish(os::Process& process) {
  for (std::string ignored;; process.read(ignored, ignored, 10)) {
    if (const auto exit = process.exit()) return *exit;
  }
}

bool group_is_alive(const std::string& id) {
  const std::filesystem::directory_iterator processes("/proc");
  return std::any_of(begin(processes), end(processes), [&](const auto& entry) {
    std::string stat;
    std::getline(std::ifstream(entry.path() / "stat"), stat);
    const Strings fields = split(stat.substr(stat.rfind(')') + 1), ' ');
    return fields.size() > 3 && fields[1] != "Z" && fields[3] == id;
  });
}

bool has_gpu() {
  static const bool found = !probe_gpus_in_worker().cards.empty();
  return found;
}

bool has_python(const Strings& modules) {
  const auto python = find_python();
  const char* script =
      "import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))";
  return python && os::run({concat({*python, "-c", script}, modules)}).exit.ok();
}

void need_python(const Strings& modules) {
  if (!has_python(modules)) skip_for_want_of("Python with " + listed(modules));
}

void skip_for_want_of(const std::string& thing) {
  fmt::print("Skipped: it needs {}\n", thing);
  std::fflush(stdout);
  std::_Exit(77);
}

void need_gpu() {
  if (!has_gpu()) skip_for_want_of("a GPU");
  is_gpu_test = true;
}

void need_program(const std::string& name) {
  if (!os::find_program(name)) skip_for_want_of(name);
}

}  // namespace culab::test
