// Child processes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"

namespace culab::os {

struct Command {
  std::vector<std::string> arguments;    // No shell sees them.
  std::vector<std::string> environment;  // NAME=VALUE, on top of ours.
  Path folder;
  std::string without;  // Our variables whose names start with this are not passed on.
};

struct Exit {
  int code = 0;
  int signal = 0;

  [[nodiscard]] bool ok() const { return code == 0 && signal == 0; }
};

/// "was killed by SIGSEGV (Segmentation fault)", "exited with code 3".
std::string describe(Exit exit);

/// As exec takes them, with a null at the end.
std::vector<char*> pointers_to(const std::vector<std::string>& strings);

/// A child in a process group of its own, with pipes for its three streams. The group is killed
/// and awaited with the object, and the child dies with the thread that started it.
class Process {
 public:
  explicit Process(const Command& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// A child that has gone takes nothing; `exit` tells.
  void write(std::string_view text);
  void close_input() { input_ = Descriptor(); }

  /// Waits a moment for output, and appends what there is. False if there was none.
  bool read(std::string& out, std::string& err, int milliseconds);

  /// How it ended, if it has.
  [[nodiscard]] std::optional<Exit> exit() const;

  void signal(int number) const;

  [[nodiscard]] int id() const { return id_; }

 private:
  int id_ = -1;
  Descriptor input_, out_, err_;
};

struct Completed {
  Exit exit;
  std::string out, err;
};

enum class Patience : std::uint8_t { until_interrupted, to_the_end };

/// Runs a command and collects its output. May throw Interrupted.
Completed run(const Command& command, Patience patience = Patience::until_interrupted);

}  // namespace culab::os
