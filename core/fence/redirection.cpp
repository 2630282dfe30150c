#include "fence/redirection.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "fence/refusal.hpp"
#include "fence/sockets.hpp"

namespace culab::fence {
namespace {

/// Those that hold nothing, new terminals, and GPUs: also under WSL2 and on Jetson.
bool is_harmless_device(const std::string& path) {
  const auto starts = [&](auto... names) { return (path.starts_with(names) || ...); };
  return has({"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/ptmx",
              "/dev/tty"},
             path) ||
         starts("/dev/pts/", "/dev/nvidia", "/dev/dri/", "/dev/dxg", "/dev/nvhost", "/dev/nvmap",
                "/dev/nvgpu", "/dev/nvsci");
}

bool is_special(const Entry& entry) {
  const mode_t mode = entry.status.st_mode;
  return entry.where == Entry::original && !S_ISREG(mode) && !S_ISDIR(mode) && !S_ISLNK(mode);
}

/// Even reading a pipe or a device can take away what the real run would have read.
void refuse_special_files(const Place& place, int flags) {
  if ((flags & O_PATH) != 0) return;
  if (is_special(place.entry) && !is_harmless_device(place.path))
    throw Refusal(fmt::format("open {}, which is a pipe or a device", place.path));
  const os::Path path = place.path;
  if (!place.entry && is_of_kernel(place.path) && path.parent_path().filename() == "fd")
    throw Refusal(
        fmt::format("open /dev/fd/{}, which only the real run is given", path.filename().string()));
  const bool is_setting = place.path.starts_with("/proc/sys") || os::is_within(place.path, "/sys");
  if (is_setting && opens_to_change(flags) && ::access(place.path.c_str(), W_OK) == 0)
    throw Refusal("change " + place.path);
}

void refuse_foreign_signals(const SystemCall& kind, const StoppedCall& call,
                            const std::set<int>& family) {
  const int target = call.int_argument(0);
  const int number = call.int_argument(contains(kind.name, "tg") ? 2 : 1);
  if (number != 0 && target != 0 && !family.contains(std::abs(target)))
    throw Refusal(fmt::format("signal process {}, which it did not start", target));
}

}  // namespace

Redirection::Redirection(const os::Path& layer, const Strings& shared) : overlay_(layer) {
  for (const std::string& folder : shared) shared_.push_back(std::filesystem::canonical(folder));
}

bool Redirection::is_outside_overlay(const Place& place) const {
  const auto holds_it = [&](const std::string& folder) {
    return os::is_within(place.path, folder);
  };
  return place.nameless || is_of_kernel(place.path) || std::ranges::any_of(shared_, holds_it);
}

Redirection::Route Redirection::to_layer(const Place& place) const {
  return {overlay_.in_layer(place.path) + (place.as_folder ? "/" : "")};
}

/// All in the layer is the user's own, so rights are asked of the original.
bool Redirection::may_write(const std::string& path) const {
  return !overlay_.shows_original(path) || ::access(path.empty() ? "/" : path.c_str(), W_OK) == 0;
}

Redirection::Route Redirection::look(const Place& place, bool prefer_original) const {
  if (place.error != 0) return {.answer = place.error};
  if (!place.entry && !is_outside_overlay(place)) return {.answer = place.entry.error};
  prefer_original &= place.entry.is_folder() && overlay_.shows_original(place.path);
  if (place.entry.where == Entry::in_layer && !prefer_original) return to_layer(place);
  if (!place.by_layer) return {};
  return {place.path + (place.as_folder || place.path.empty() ? "/" : "")};
}

Redirection::Route Redirection::open(const Place& place, int flags) {
  if (!place.nameless) refuse_special_files(place, flags);
  sought_driver_ |= contains(place.path, "/libcuda.so");
  if (is_outside_overlay(place) || !opens_to_change(flags) || is_special(place.entry))
    return look(place, false);
  if (!place.entry) return (flags & O_CREAT) != 0 ? create(place) : look(place, false);
  if ((flags & (O_CREAT | O_EXCL)) == (O_CREAT | O_EXCL)) return {.answer = EEXIST};
  if (place.entry.where == Entry::original && !may_write(place.path)) return {.answer = EACCES};
  overlay_.copy_up(place.path, (flags & O_TRUNC) == 0);
  return to_layer(place);
}

Redirection::Route Redirection::create(const Place& place) {
  if (place.error != 0) return {.answer = place.error};
  if (place.entry) return {.answer = EEXIST};
  if (is_of_kernel(place.path)) return {.answer = EACCES};
  if (is_outside_overlay(place)) return look(place, false);
  if (place.entry.error != ENOENT) return {.answer = place.entry.error};
  if (!may_write(parent_of(place.path))) return {.answer = EACCES};
  overlay_.make_room(place.path);
  return to_layer(place);
}

Redirection::Route Redirection::change(const Place& place) {
  if (place.nameless) return look(place, false);
  // CUDA sets the rights of its devices.
  if (is_special(place.entry) || is_of_kernel(place.path)) return {.answer = 0};
  if (is_outside_overlay(place) || !place.entry) return look(place, false);
  if (place.entry.status.st_uid != ::geteuid() && !may_write(place.path)) return {.answer = EPERM};
  overlay_.copy_up(place.path);
  return to_layer(place);
}

Redirection::Route Redirection::remove(const Place& place, bool folder) {
  if (is_of_kernel(place.path)) return {.answer = EACCES};
  if (is_outside_overlay(place) || !place.entry) return look(place, false);
  if (folder != place.entry.is_folder()) return {.answer = folder ? ENOTDIR : EISDIR};
  if (!may_write(parent_of(place.path))) return {.answer = EACCES};
  if (folder && !overlay_.list(place.path).empty()) return {.answer = ENOTEMPTY};
  overlay_.remove(place.path);
  return {.answer = 0};
}

std::pair<Redirection::Route, Redirection::Route> Redirection::rename(const Place& from,
                                                                      const Place& to, int flags) {
  const auto fail = [](int error) { return std::pair<Route, Route>({.answer = error}, {}); };
  if (is_of_kernel(from.path) || is_of_kernel(to.path)) return fail(EACCES);
  if (is_outside_overlay(from) && is_outside_overlay(to))
    return {look(from, false), look(to, false)};
  if (is_outside_overlay(from) || is_outside_overlay(to)) return fail(EXDEV);
  if (!from.entry) return {look(from, false), {}};
  if (!may_write(parent_of(from.path)) || !may_write(parent_of(to.path))) return fail(EACCES);
  if (from.path == to.path) return fail((flags & RENAME_NOREPLACE) != 0 ? EEXIST : 0);

  overlay_.detach(from.path);
  if (!to.entry) return {to_layer(from), create(to)};
  if (flags != 0) {
    overlay_.detach(to.path);
  } else if (const Route removal = remove(to, from.entry.is_folder()); removal.answer != 0) {
    return {removal, {}};
  }
  return {to_layer(from), to_layer(to)};
}

/// A descriptor cannot be redirected. If it is an original's, a change is left out.
void Redirection::route_descriptor(const SystemCall& kind, StoppedCall& call) {
  const Place place = find_place({}, call, kind.file, true);
  const std::string seen = overlay_.as_seen(place.path);
  const bool in_layer = seen != place.path;
  if (kind.effect == Effect::list && in_layer) overlay_.prepare_listing(seen == "/" ? "" : seen);
  if (kind.effect != Effect::list && !in_layer && !is_outside_overlay(place)) call.answer(0);
}

void Redirection::route_files(const SystemCall& kind, StoppedCall& call) {
  const int flags = flags_of(kind, call);
  const Place place = find_place(overlay_, call, kind.file, follows_link(kind, flags));
  const auto new_place = [&] { return find_place(overlay_, call, kind.new_name, false); };
  Route first, second;
  switch (kind.effect) {
    case Effect::open: first = open(place, flags); break;
    case Effect::create: first = create(place); break;
    case Effect::change: first = change(place); break;
    case Effect::remove: first = remove(place, (flags & AT_REMOVEDIR) != 0); break;
    case Effect::link:
      std::tie(first, second) = std::pair(change(place), create(new_place()));
      break;
    case Effect::rename: std::tie(first, second) = rename(place, new_place(), flags); break;
    default: first = look(place, kind.effect == Effect::enter);
  }

  if (first.answer || second.answer)
    return call.answer(first.answer ? *first.answer : *second.answer);
  if (first.path) call.point_argument_at(kind.file.path, *first.path);
  if (second.path) call.point_argument_at(kind.new_name.path, *second.path);
}

void Redirection::route_socket(const SystemCall& kind, StoppedCall& call,
                               const std::set<int>& family) {
  const bool binds = kind.effect == Effect::bind;
  for (const SocketAddress& address : addresses_in(kind, call)) {
    if (address.file.empty()) {
      if (!binds && !reaches_own_server(address, family)) return call.answer(ECONNREFUSED);
      continue;
    }
    const Place place = resolve(overlay_, call.thread(), AT_FDCWD, address.file, !binds);
    if (!binds && is_special(place.entry) && !is_outside_overlay(place) &&
        !is_system_service(place.path))
      throw Refusal("connect to " + place.path);
    const Route route = binds ? create(place) : look(place, false);
    if (route.answer) return call.answer(*route.answer);
    if (route.path) move_socket(address, *route.path, call);
  }
}

void Redirection::before(const SystemCall& kind, StoppedCall& call, const std::set<int>& family) {
  switch (kind.effect) {
    case Effect::bind:
    case Effect::connect: return route_socket(kind, call, family);
    case Effect::signal: return refuse_foreign_signals(kind, call, family);
    case Effect::read_input: return;
    case Effect::control:
      // All that was typed is waiting already, and must not be thrown away before a prompt.
      if (call.int_argument(1) == TCSETSF) return call.set_argument(1, TCSETS);
      return call.int_argument(1) == TCFLSH ? call.answer(0) : route_descriptor(kind, call);
    case Effect::forbidden:
      throw Refusal(
          fmt::format("call {}, which can affect other processes on this machine", kind.name));
    default:
      const bool has_path = kind.file.path >= 0 && call.argument(kind.file.path) != 0;
      return has_path ? route_files(kind, call) : route_descriptor(kind, call);
  }
}

}  // namespace culab::fence
