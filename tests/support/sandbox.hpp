// A temporary folder in which to use the real programs as a user would.
#pragma once

#include <functional>

#include "base/process.hpp"
#include "model/run.hpp"

namespace culab::test {

const os::Path source_folder = CULAB_SOURCE;
const os::Path build_folder = CULAB_BUILD;
const os::Path fixture_plugins = build_folder / "tests/plugins";

struct Ran {
  int code = 0;
  std::string text;  // Both streams.
  double seconds = 0;
};

class Sandbox {
  os::TemporaryFolder folder_;  // First, since the environment names it.

 public:
  Sandbox();

  [[nodiscard]] os::Path operator/(const os::Path& name) const { return folder_.path() / name; }
  void write(const os::Path& name, std::string_view text) const {
    os::write_file(*this / name, text);
  }

  /// A shell script that can be run.
  void write_program(const os::Path& name, const std::string& script) const;

  /// Empty if the file is not there.
  [[nodiscard]] std::string read(const os::Path& name) const;

  /// Any program, in this folder and environment.
  [[nodiscard]] os::Command command(const Strings& arguments) const;
  Ran execute(const Strings& arguments) const;
  Ran culab(Strings arguments) const;

  /// Runs the text as config.yaml into out/, replacing what is there.
  Ran run(const std::string& config, const Strings& flags = {}) const;
  [[nodiscard]] Run results(const os::Path& folder = "out") const;

  std::string program = build_folder / "bin/culab";
  Strings environment;
};

/// A config of one experiment, whose other keys are given in flow style.
std::string experiment(const std::string& plugin, const std::string& keys);

/// The first result of the variant. Throws if there is none.
const Result& row(const Run& run, std::string_view variant);

/// The result's time. Throws if it has none.
double seconds_of(const Result& result);
Timing timing_of(const Result& result);

/// A line for each check that was not made.
std::string gaps_of(const Evidence& row);

/// A line for each finding, as a compiler would put it: "k.cu:7: error: race: A race in ...".
std::string findings_of(const Verdict& verdict);

/// Whether it is verified and timed, and has no warning but of noise, which a busy machine may
/// cause.
bool is_honest(const Result& result);

/// Tells whether it came true in time.
bool eventually(const std::function<bool()>& condition, double seconds = 30);

/// Reads the process's output until it ends.
os::Exit finish(os::Process& process);

/// Zombies do not count.
bool group_is_alive(const std::string& id);

bool has_gpu();

/// Ends the test as skipped, which Catch2 2 cannot do by itself.
[[noreturn]] void skip_for_want_of(const std::string& thing);
void need_gpu();
void need_program(const std::string& name);

/// Whether culab's Python has these modules.
bool has_python(const Strings& modules);
void need_python(const Strings& modules);

}  // namespace culab::test
