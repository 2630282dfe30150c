#include "fence/resolve.hpp"

#include <fcntl.h>
#include <fmt/format.h>

namespace culab::fence {
namespace {

constexpr int most_links = 40;

/// The next part comes last.
void put_ahead(Strings& parts, const std::string& path) {
  Strings more = split(path, '/');
  std::erase(more, "");
  parts.insert(parts.end(), more.rbegin(), more.rend());
}

/// /proc shows "pipe:[7]" or "/tmp/a (deleted)" for a file that no path leads to.
bool is_nameless(const std::string& link, const std::string& target) {
  return os::is_within(link, "/proc") &&
         (target.ends_with(" (deleted)") || (!target.starts_with('/') && contains(target, ":")));
}

std::string from_root(int thread, int folder, const std::string& text) {
  if (text.starts_with('/')) return text;
  const std::string start = folder == AT_FDCWD ? fmt::format("/proc/{}/cwd", thread)
                                               : fmt::format("/proc/{}/fd/{}", thread, folder);
  return text.empty() ? start : start + "/" + text;
}

}  // namespace

bool is_of_kernel(const std::string& path) {
  return os::is_within(path, "/proc") || os::is_within(path, "/sys");
}

Place resolve(const Overlay& overlay, int thread, int folder, const std::string& text,
              bool follow) {
  Place place{.as_folder = text.ends_with('/')};
  follow |= place.as_folder || text.empty();
  Strings parts;
  const auto go_on_with = [&](const std::string& path) {
    const std::string seen = overlay.as_seen(path);
    place.by_layer |= seen != path;
    if (path.starts_with('/')) place.path.clear();
    put_ahead(parts, seen);
  };
  go_on_with(from_root(thread, folder, text));

  for (int links = 0; !parts.empty();) {
    const std::string part = parts.back();
    parts.pop_back();
    if (part == ".") continue;
    if (part == "..") {
      place.by_layer = true;
      place.path = parent_of(place.path);
      continue;
    }
    const bool is_self = place.path == "/proc" && (part == "self" || part == "thread-self");
    place.path += "/" + (is_self ? std::to_string(thread) : part);
    if (parts.empty() && !follow) break;

    const Entry entry = overlay.look(place.path);
    if (S_ISLNK(entry.status.st_mode)) {
      const bool in_layer = entry.where == Entry::in_layer;
      const std::string target =
          std::filesystem::read_symlink(in_layer ? overlay.in_layer(place.path) : place.path);
      if (++links > most_links) return {place.path, {}, ELOOP};
      if (is_nameless(place.path, target))
        return {place.path, {}, parts.empty() ? 0 : ENOENT, parts.empty(), place.by_layer};
      place.by_layer |= in_layer;
      place.path = parent_of(place.path);
      go_on_with(target);
    } else if (!parts.empty() && !entry.is_folder()) {
      return {place.path, {}, entry ? ENOTDIR : entry.error};
    }
  }
  place.entry = overlay.look(place.path);
  return place;
}

}  // namespace culab::fence
