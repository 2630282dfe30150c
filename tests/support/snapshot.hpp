// Compares a whole text with the file of that name in tests/snapshots. After a deliberate change,
// run the tests with CULAB_UPDATE_SNAPSHOTS=1, and read the difference before you commit it.
#pragma once

#include "base/system.hpp"
#include "support/test.hpp"

namespace culab::test {

inline void check_snapshot(const std::string& name, const std::string& text) {
  const os::Path file = source_folder / "tests/snapshots" / (name + ".txt");
  if (!os::environment("CULAB_UPDATE_SNAPSHOTS").empty()) os::write_file(file, text);
  INFO(file);
  CHECK(text == os::read_file(file));
}

}  // namespace culab::test
