#include "fence/overlay.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>

#include "fence/refusal.hpp"

namespace culab::fence {
namespace {

namespace fs = std::filesystem;

// Copying this much takes about a second. Making a file costs as much as copying a small one.
constexpr std::uintmax_t most_copied_bytes = std::uintmax_t{1} << 30, cost_of_a_file = 32 << 10;

Entry look_at(const std::string& path, Entry::Where where) {
  Entry entry{where};
  if (::lstat(path.empty() ? "/" : path.c_str(), &entry.status) != 0) return {Entry::absent, errno};
  return entry;
}

void make_empty_file(const std::string& path) {
  if (!os::Descriptor(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0600)))
    throw std::system_error(errno, std::generic_category(), "cannot write " + path);
}

}  // namespace

std::string parent_of(const std::string& path) {
  return path.substr(0, path.rfind('/'));
}

Overlay::Overlay(const os::Path& folder) : files_(files_in(fs::canonical(folder))) {
  fs::create_directory(files_);
  if (!exists(folder / "hidden")) return;
  for (const std::string& path : split(os::read_file(folder / "hidden"), '\0'))
    hidden_.insert(path);
}

void Overlay::save() const {
  os::write_file(parent_of(files_) + "/hidden",
                 join({hidden_.begin(), hidden_.end()}, std::string(1, '\0')));
}

void Overlay::copy(const os::Path& from, const os::Path& to) {
  fs::copy(from, to, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  for (const auto& entry : fs::recursive_directory_iterator(from)) {
    if (!entry.is_symlink())
      fs::last_write_time(to / entry.path().lexically_relative(from), entry.last_write_time());
  }
}

bool Overlay::is_hidden(std::string path) const {
  for (; !hidden_.empty() && !path.empty(); path = parent_of(path)) {
    if (hidden_.contains(path)) return true;
  }
  return false;
}

Entry Overlay::look(const std::string& path) const {
  if (!files_.empty() && !stand_ins_.contains(path)) {
    if (const Entry entry = look_at(in_layer(path), Entry::in_layer)) return entry;
  }
  return is_hidden(path) ? Entry{Entry::absent, ENOENT} : look_at(path, Entry::original);
}

bool Overlay::shows_original(const std::string& path) const {
  return !is_hidden(path) && look_at(path, Entry::original);
}

Strings Overlay::list(const std::string& folder) const {
  std::set<std::string> paths;
  for (const std::string& side : {in_layer(folder), folder}) {
    std::error_code not_on_this_side;
    for (const auto& entry : fs::directory_iterator(side + "/", not_on_this_side)) {
      const std::string path = folder + "/" + entry.path().filename().string();
      if (look(path)) paths.insert(path);
    }
  }
  return {paths.begin(), paths.end()};
}

std::string Overlay::as_seen(const std::string& path) const {
  if (files_.empty() || !os::is_within(path, files_)) return path;
  return path == files_ ? "/" : path.substr(files_.size());
}

void Overlay::drop_stand_in(const std::string& path) {
  if (stand_ins_.erase(path) > 0) fs::remove(in_layer(path));
}

void Overlay::make_room(const std::string& path) {
  copy_up(parent_of(path));
  drop_stand_in(path);
}

void Overlay::copy_up(const std::string& path, bool with_contents) {
  const Entry entry = look(path);
  if (entry.where != Entry::original) return;
  const bool regular = S_ISREG(entry.status.st_mode);
  copied_bytes_ += cost_of_a_file + (regular && with_contents ? entry.status.st_size : 0);
  if (copied_bytes_ > most_copied_bytes)
    throw Refusal(
        fmt::format("change {}, and culab copies at most 1 GiB of the files that change", path));

  make_room(path);
  const std::string copy = in_layer(path);
  mode_t mode = entry.status.st_mode & ALLPERMS;
  if (entry.is_folder()) {
    fs::create_directory(copy);
    mode |= S_IRWXU;
  } else if (S_ISLNK(entry.status.st_mode)) {
    return fs::copy_symlink(path, copy);
  } else if (!regular) {
    throw Refusal(fmt::format("change {}, which is a pipe, a socket or a device", path));
  } else if (with_contents) {
    fs::copy_file(path, copy);
  } else {
    make_empty_file(copy);
  }
  // Whoever may write the original may write the copy, though it has another owner.
  if (::access(path.c_str(), W_OK) == 0) mode |= S_IWUSR;
  const std::array times{entry.status.st_atim, entry.status.st_mtim};
  ::chmod(copy.c_str(), mode);
  ::utimensat(AT_FDCWD, copy.c_str(), times.data(), 0);
}

void Overlay::copy_tree(const std::string& path) {
  if (is_hidden(path)) return;
  copy_up(path);
  if (!look(path).is_folder()) return;
  for (const std::string& child : list(path)) copy_tree(child);
}

void Overlay::detach(const std::string& path) {
  copy_tree(path);
  hidden_.insert(path);
}

void Overlay::remove(const std::string& path) {
  make_room(path);  // So that a listing of its folder comes from the layer.
  fs::remove_all(in_layer(path));
  // '0' comes just after '/'.
  stand_ins_.erase(stand_ins_.lower_bound(path + "/"), stand_ins_.lower_bound(path + "0"));
  hidden_.insert(path);
}

void Overlay::prepare_listing(const std::string& folder) {
  for (const std::string& path : list(folder)) {
    const Entry entry = look(path);
    if (entry.where != Entry::original || !stand_ins_.insert(path).second) continue;
    if (entry.is_folder()) {
      fs::create_directory(in_layer(path));
    } else if (S_ISLNK(entry.status.st_mode)) {
      fs::create_symlink(os::Path(path).filename(), in_layer(path));  // A loop leads nowhere.
    } else {
      make_empty_file(in_layer(path));
    }
  }
}

}  // namespace culab::fence
