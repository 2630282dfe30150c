// Runs a capture through the replaying plugin.
#pragma once

#include "build/catalog.hpp"
#include "build/compile.hpp"
#include "build/kernel_builder.hpp"
#include "capture/order.hpp"
#include "execute/station.hpp"
#include "subject/capture/folder.hpp"
#include "subject/program/program.hpp"

namespace culab {

struct Replay {
  StoredCapture stored;
  capture::ReplayOrder order;  // All but what differs from case to case.
  Plugin plugin;

  os::Path source;  // Empty if there is none.
  Program build;    // Its flags, defines, folder and cards, as for a program.
  Strings shape;    // Expressions for the three extents of the grid, those of the block, and the
                    // shared bytes.
  SubjectInfo info;

  /// Fills in what the stored launch says.
  explicit Replay(StoredCapture capture);

  void find_plugin(Catalog& catalog);

  /// Throws UsageError with nvcc's words.
  [[nodiscard]] Compiled compile_source(const Params& params) const;
};

std::unique_ptr<Executor> replay_executor(const Replay& replay, Station& station);

}  // namespace culab
