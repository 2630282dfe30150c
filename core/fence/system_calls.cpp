#include "fence/system_calls.hpp"

#include <fcntl.h>
#include <linux/fs.h>
#include <seccomp.h>
#include <sys/ioctl.h>

#include <map>
#include <memory>
#include <system_error>
#include <vector>

namespace culab::fence {
namespace {

// Calls from this number on are newer than the table. They seem absent, and libraries then use the
// older ones. The numbers are the same on every processor.
constexpr int first_unknown_call = 451, last_unknown_call = 600;
constexpr int io_uring_setup_call = 425, openat2_call = 437, pidfd_send_signal_call = 424;

constexpr int changing_flags = O_WRONLY | O_RDWR | O_CREAT | O_TRUNC;

const std::vector<SystemCall>& system_calls() {
  using enum Effect;
  constexpr FileName path{-1, 0}, at{0, 1}, descriptor{0, -1};
  // clang-format off
  static const std::vector<SystemCall> all{
      {"stat", look, path}, {"lstat", look, path, false}, {"newfstatat", look, at, true, 3},
      {"statx", look, at, true, 2}, {"readlink", look, path, false}, {"readlinkat", look, at, false},
      {"getxattr", look, path}, {"lgetxattr", look, path, false}, {"listxattr", look, path},
      {"llistxattr", look, path, false}, {"execve", look, path}, {"execveat", look, at, true, 4},
      {"inotify_add_watch", look, {-1, 1}},
      {"chdir", enter, path}, {"statfs", enter, path}, {"access", enter, path},
      {"faccessat", enter, at}, {"faccessat2", enter, at, true, 3},
      {"getdents", list, descriptor}, {"getdents64", list, descriptor},
      {"open", open, path, true, 1}, {"openat", open, at, true, 2}, {"creat", open, path},
      {"mkdir", create, path, false}, {"mkdirat", create, at, false},
      {"mknod", create, path, false}, {"mknodat", create, at, false},
      {"symlink", create, {-1, 1}, false}, {"symlinkat", create, {1, 2}, false},
      {"truncate", change, path}, {"chmod", change, path}, {"fchmod", change, descriptor},
      {"fchmodat", change, at}, {"chown", change, path}, {"lchown", change, path, false},
      {"fchown", change, descriptor}, {"fchownat", change, at, true, 4}, {"utime", change, path},
      {"utimes", change, path}, {"futimesat", change, at}, {"utimensat", change, at, true, 3},
      {"setxattr", change, path}, {"lsetxattr", change, path, false},
      {"fsetxattr", change, descriptor}, {"removexattr", change, path},
      {"lremovexattr", change, path, false}, {"fremovexattr", change, descriptor},
      {"unlink", remove, path, false}, {"rmdir", remove, path, false},
      {"unlinkat", remove, at, false, 2},
      {"link", link, path, false, -1, {-1, 1}}, {"linkat", link, at, false, 4, {2, 3}},
      {"rename", rename, path, false, -1, {-1, 1}}, {"renameat", rename, at, false, -1, {2, 3}},
      {"renameat2", rename, at, false, 4, {2, 3}},
      {"ioctl", control, descriptor},
      {"bind", bind}, {"connect", connect}, {"sendto", connect}, {"sendmsg", connect},
      {"sendmmsg", connect},
      {"kill", signal}, {"tkill", signal}, {"tgkill", signal}, {"rt_sigqueueinfo", signal},
      {"rt_tgsigqueueinfo", signal},
      {"read", read_input},
      {"shmget", forbidden}, {"semget", forbidden}, {"msgget", forbidden}, {"mq_open", forbidden},
      {"mq_unlink", forbidden}, {"open_by_handle_at", forbidden}, {"mount", forbidden},
      {"umount2", forbidden}, {"move_mount", forbidden}, {"chroot", forbidden},
      {"pivot_root", forbidden}, {"setns", forbidden}, {"swapon", forbidden},
      {"swapoff", forbidden}, {"reboot", forbidden}};
  // clang-format on
  return all;
}

using Condition = std::vector<scmp_arg_cmp>;

scmp_arg_cmp masked(int argument, std::uint64_t mask, std::uint64_t value) {
  return {static_cast<unsigned>(argument), SCMP_CMP_MASKED_EQ, mask, value};
}

/// The thread is stopped if any of these holds. Each stop takes some microseconds.
std::vector<Condition> conditions_for(const SystemCall& call, Stops stops) {
  using enum Effect;
  const std::string_view name = call.name;
  const bool recorded = stops == Stops::of_recorded_run;
  if (call.effect == open && recorded && call.flags >= 0) {
    std::vector<Condition> any;
    for (const int flag : {O_WRONLY, O_RDWR, O_CREAT, O_TRUNC})
      any.push_back({masked(call.flags, flag, flag)});
    return any;
  }
  if (call.effect >= open && call.effect <= rename) return {{}};
  if (recorded != (call.effect == read_input)) return {};
  if (call.effect == read_input) return {{masked(0, UINT32_MAX, 0)}};
  if (call.effect == control) {
    std::vector<Condition> any;
    for (const auto request :
         std::initializer_list<std::uint64_t>{FS_IOC_SETFLAGS, FS_IOC_FSSETXATTR, TCSETSF, TCFLSH})
      any.push_back({masked(1, UINT32_MAX, request)});
    return any;
  }
  if (name == "sendto") return {{{4, SCMP_CMP_NE, 0, 0}}};
  if (name == "newfstatat" || name == "statx") return {{masked(call.flags, AT_EMPTY_PATH, 0)}};
  if (name.ends_with("get")) return {{{0, SCMP_CMP_NE, 0, 0}}};  // IPC_PRIVATE is its own.
  return {{}};
}

void require_filter(int result) {
  if (result < 0) throw std::system_error(-result, std::generic_category(), "seccomp");
}

}  // namespace

const SystemCall* find_system_call(long number) {
  static const auto by_number = [] {
    std::map<long, const SystemCall*> calls;
    for (const SystemCall& call : system_calls())
      calls[seccomp_syscall_resolve_name(call.name)] = &call;
    return calls;
  }();
  return by_number.contains(number) ? by_number.at(number) : nullptr;
}

int flags_of(const SystemCall& kind, const StoppedCall& call) {
  if (kind.flags >= 0) return call.int_argument(kind.flags);
  if (kind.effect == Effect::open) return O_CREAT | O_WRONLY | O_TRUNC;
  return std::string_view(kind.name) == "rmdir" ? AT_REMOVEDIR : 0;
}

bool follows_link(const SystemCall& kind, int flags) {
  if (kind.effect == Effect::open)
    return (flags & O_NOFOLLOW) == 0 && (flags & (O_CREAT | O_EXCL)) != (O_CREAT | O_EXCL);
  if (kind.effect == Effect::link) return (flags & AT_SYMLINK_FOLLOW) != 0;
  return kind.follows && (flags & AT_SYMLINK_NOFOLLOW) == 0;
}

bool opens_to_change(int flags) {
  return (flags & changing_flags) != 0;
}

void install_filter(Stops stops) {
  const std::unique_ptr<void, decltype(&seccomp_release)> filter(seccomp_init(SCMP_ACT_ALLOW),
                                                                 seccomp_release);
  if (!filter) require_filter(-ENOSYS);
  for (const SystemCall& call : system_calls()) {
    const int number = seccomp_syscall_resolve_name(call.name);
    if (number < 0) continue;  // This processor lacks it.
    for (const Condition& condition : conditions_for(call, stops))
      require_filter(seccomp_rule_add_array(filter.get(), SCMP_ACT_TRACE(0), number,
                                            condition.size(), condition.data()));
  }
  std::vector absent{io_uring_setup_call, openat2_call, pidfd_send_signal_call};
  for (int number = first_unknown_call; number <= last_unknown_call; ++number)
    absent.push_back(number);
  for (const int number : absent)
    require_filter(seccomp_rule_add_exact(filter.get(), SCMP_ACT_ERRNO(ENOSYS), number, 0));
  require_filter(seccomp_load(filter.get()));
}

}  // namespace culab::fence
