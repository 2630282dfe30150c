// The file system as a check run sees it: the user's files, under a private layer that takes every
// change. The changed version of /home/a/log is FOLDER/files/home/a/log.
//
// Paths are absolute, hold no links before their last part, and do not end in a slash. The root is
// the empty path.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <set>

#include "base/files.hpp"
#include "base/text.hpp"

namespace culab::fence {

struct Entry {
  enum Where : std::uint8_t { absent, in_layer, original };

  Where where = absent;
  int error = 0;  // Why it is absent.
  struct stat status{};

  explicit operator bool() const { return where != absent; }
  [[nodiscard]] bool is_folder() const { return S_ISDIR(status.st_mode); }
};

std::string parent_of(const std::string& path);

/// Whatever changes it may throw Refusal, or std::system_error if the layer cannot be written.
class Overlay {
 public:
  /// The user's files as they are. It must not be changed.
  Overlay() = default;

  /// Takes over what `save` left in the folder, if anything.
  explicit Overlay(const os::Path& folder);
  void save() const;

  /// From one folder to another that is empty, with the files' times.
  static void copy(const os::Path& from, const os::Path& to);

  /// Where the layer in that folder keeps its files.
  static os::Path files_in(const os::Path& folder) { return folder / "files"; }

  [[nodiscard]] Entry look(const std::string& path) const;
  [[nodiscard]] bool shows_original(const std::string& path) const;
  [[nodiscard]] Strings list(const std::string& folder) const;

  /// From a path to its place in the layer, and back. Other paths come back as they are.
  [[nodiscard]] std::string in_layer(const std::string& path) const { return files_ + path; }
  [[nodiscard]] std::string as_seen(const std::string& path) const;

  /// Makes its folder in the layer, so that the path can be created there.
  void make_room(const std::string& path);

  /// Gives the layer its own version of a file. A folder's contents stay where they are.
  void copy_up(const std::string& path, bool with_contents = true);

  /// From now on the path, and all below it, look the same whatever becomes of the originals.
  void detach(const std::string& path);

  void remove(const std::string& path);

  /// Gives a folder of the layer an empty stand-in for each original in it, so that the kernel
  /// lists them all.
  void prepare_listing(const std::string& folder);

 private:
  [[nodiscard]] bool is_hidden(std::string path) const;
  void copy_tree(const std::string& path);
  void drop_stand_in(const std::string& path);

  std::string files_;
  std::set<std::string> hidden_;  // Originals that do not show, with all below them.
  std::set<std::string> stand_ins_;
  std::uintmax_t copied_bytes_ = 0;
};

}  // namespace culab::fence
