#include "subject/capture/folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"

namespace culab {
namespace {

constexpr const char* digests_file = "digests.txt";

/// "DIGEST NAME" for each.
Strings digest_lines(const os::Path& folder, Strings names) {
  os::on_all_cores(names.size(), [&](std::size_t i) {
    names[i] = (is_regular_file(folder / names[i]) ? digest_file(folder / names[i]) : "missing") +
               " " + names[i];
  });
  return names;
}

}  // namespace

void seal_capture(const os::Path& folder, const capture::Launch& launch) {
  os::write_file(folder / capture::launch_file, capture::format_launch(launch));
  Strings names;
  for (const auto& file : std::filesystem::recursive_directory_iterator(folder)) {
    if (file.is_regular_file()) names.push_back(file.path().lexically_relative(folder));
  }
  std::ranges::sort(names);
  os::write_file(folder / digests_file, join(digest_lines(folder, names), "\n") + "\n");
}

StoredCapture open_capture(const os::Path& folder) {
  const auto refuse = [&](const std::string& why) {
    return UsageError(
        fmt::format("the capture in {} cannot be used: {}. If you copied the folder, copy it again "
                    "in binary mode; otherwise run culab capture again",
                    folder.string(), why));
  };
  for (const char* name : {capture::launch_file, digests_file}) {
    if (!is_regular_file(folder / name)) throw refuse(fmt::format("it has no {}", name));
  }
  StoredCapture stored{canonical(folder)};
  try {
    stored.launch = capture::parse_launch(os::read_file(folder / capture::launch_file));
  } catch (const std::runtime_error& error) {
    throw refuse(error.what());
  }

  const Strings recorded = split(os::read_file(folder / digests_file), '\n');
  Strings names{capture::launch_file, capture::code_file};
  for (std::size_t block = 0; block < stored.launch.blocks.size(); ++block)
    names.push_back(capture::before_file(block));
  const std::set<std::string> needed(names.begin(), names.end());
  for (const std::string& line : recorded) {
    if (const std::string name = line.substr(line.find(' ') + 1); !needed.contains(name))
      names.push_back(name);
  }
  const std::set<std::string> sound(recorded.begin(), recorded.end());
  for (const std::string& line : digest_lines(folder, names)) {
    if (!sound.contains(line))
      throw refuse(printable(line.substr(line.find(' ') + 1)) + " is missing or has changed");
  }
  stored.digest = digest(join(recorded, "\n"));
  return stored;
}

}  // namespace culab
