// A config's bytes, and the flags of the command line that change what it asks.
#pragma once

#include <functional>

#include "base/text.hpp"
#include "model/profile.hpp"

namespace culab::config {

struct DataFile {
  std::string path, digest;
};

/// From a file's name as a config gives it. Throws UsageError if it cannot be read.
using FindFile = std::function<DataFile(const std::string&)>;

struct Source {
  std::string file;  // For messages.
  std::string bytes;
  std::string default_title;
  Strings only;           // --only
  Strings set;            // --set
  bool thorough = false;  // --thorough
  bool once = false;      // --once
  bool explain = false;
  KernelChoice chosen;  // --kernel and --launch
  bool quick = false;
  bool safe_to_rerun = false;
  std::string timeout;       // As it was typed; empty for that of the config.
  std::string seed, values;  // As they were typed, or empty.
  bool misaligned = false;
  FindFile find_file = [](const std::string& name) { return DataFile{name}; };
  std::string folder;          // Where its paths start.
  bool in_background = false;  // Such a subject does not get the terminal.
  bool implied = false;        // It only stands for a subject that the command line names.
};

}  // namespace culab::config
