// A plugin's files on this machine, and how a config names them.
#pragma once

#include "model/subject.hpp"

namespace culab {

/// Where the files of a plugin's kernels are on this machine, and how to compile them.
struct KernelSources {
  Strings paths;  // One for each kernel.
  Strings flags;
  std::string folder;  // Where relative paths in those start.
  Strings files;       // The paths, then the user's headers that they are known to include.
  std::string digest;  // Of those files.
};

/// A plugin on this machine.
struct Plugin {
  SubjectInfo info;
  std::string path;
  std::string stamp;  // Changes when the file does.
  KernelSources kernels;
  Strings sources;  // The user's own files that it is made from.

  /// What starts a worker for a plugin in Python, alone and under a tool. Others need neither.
  Strings worker, worker_under_tool;
};

/// How a config names a plugin.
struct PluginRequest {
  std::string name_or_path;
  Strings flags;  // For a .cu file, or the kernels of a .py file.
  Strings libraries;
  Strings python_arguments;  // For the worker of a .py file.
};

}  // namespace culab
