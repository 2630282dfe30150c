#include "fence/sockets.hpp"

#include <fmt/format.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <iterator>
#include <sstream>

#include "base/files.hpp"
#include "base/text.hpp"
#include "fence/refusal.hpp"

namespace culab::fence {
namespace {

constexpr std::size_t name_offset = offsetof(sockaddr_un, sun_path), most_messages = 1024;

template <class T>
T as(const std::string& bytes) {
  T value{};
  std::memcpy(&value, bytes.data(), std::min(bytes.size(), sizeof value));
  return value;
}

/// The columns of each line of a table in /proc/net.
std::vector<Strings> read_table(const std::string& name) {
  std::vector<Strings> rows;
  std::ifstream table("/proc/net/" + name);
  for (std::string line; std::getline(table, line);) {
    std::istringstream columns(line);
    rows.emplace_back(std::istream_iterator<std::string>(columns),
                      std::istream_iterator<std::string>());
  }
  return rows;
}

/// Their inodes, as those tables give them.
Strings find_listeners(int port) {
  Strings inodes;
  for (const std::string table : {"tcp", "tcp6", "udp", "udp6"}) {
    for (const Strings& row : read_table(table)) {
      const bool listens = row.size() > 9 && (table.starts_with("udp") || row[3] == "0A");
      if (listens && row[1].ends_with(fmt::format(":{:04X}", port))) inodes.push_back(row[9]);
    }
  }
  return inodes;
}

Strings find_listeners(const std::string& abstract_name) {
  Strings inodes;
  for (const Strings& row : read_table("unix")) {
    if (row.size() > 7 && row[6] != "0" && join({row.begin() + 7, row.end()}, " ") == abstract_name)
      inodes.push_back(row[6]);
  }
  return inodes;
}

bool holds_socket(int process, const std::string& inode) {
  std::error_code gone;
  for (std::filesystem::directory_iterator file(fmt::format("/proc/{}/fd", process), gone);
       file != end(file); file.increment(gone)) {
    if (read_symlink(file->path(), gone) == "socket:[" + inode + "]") return true;
  }
  return false;
}

/// Only an address of this machine can be bound, and multicast ones.
bool is_local(const std::string& bytes) {
  auto address = as<sockaddr_in6>(bytes);
  const bool multicast = address.sin6_family == AF_INET6
                             ? IN6_IS_ADDR_MULTICAST(&address.sin6_addr)
                             : IN_MULTICAST(ntohl(as<sockaddr_in>(bytes).sin_addr.s_addr));
  address.sin6_port = 0;  // It has the same place in both families.
  const os::Descriptor probe(::socket(address.sin6_family, SOCK_DGRAM, 0));
  return !multicast &&
         ::bind(probe.number(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0;
}

std::string describe_host(const std::string& bytes) {
  const auto address = as<sockaddr_storage>(bytes);
  std::array<char, NI_MAXHOST> host{};
  ::getnameinfo(reinterpret_cast<const sockaddr*>(&address), sizeof address, host.data(),
                host.size(), nullptr, 0, NI_NUMERICHOST);
  return host.data();
}

}  // namespace

std::vector<SocketAddress> addresses_in(const SystemCall& kind, const StoppedCall& call) {
  std::vector<SocketAddress> addresses;
  const auto add = [&](std::uint64_t pointer, std::size_t size, int argument) {
    if (pointer == 0 || size > sizeof(sockaddr_storage)) return;
    const auto bytes = call.read(pointer, size);
    if (!bytes) return;  // The kernel will refuse it.
    const bool is_unix = size > name_offset && as<sockaddr>(*bytes).sa_family == AF_UNIX;
    addresses.push_back({*bytes, is_unix ? bytes->c_str() + name_offset : "", argument});
  };
  const std::string_view name = kind.name;
  if (!name.ends_with("msg")) {
    const int argument = name == "sendto" ? 4 : 1;
    add(call.argument(argument), call.int_argument(argument + 1), argument);
    return addresses;
  }
  const std::size_t count =
      name == "sendmsg" ? 1 : std::min<std::size_t>(call.int_argument(2), most_messages);
  for (std::size_t i = 0; i < count; ++i) {
    const auto message =
        as<msghdr>(call.read(call.argument(1) + i * sizeof(mmsghdr), sizeof(msghdr)).value_or(""));
    add(reinterpret_cast<std::uint64_t>(message.msg_name), message.msg_namelen, -1);
  }
  return addresses;
}

bool reaches_own_server(const SocketAddress& address, const std::set<int>& family) {
  const int domain = as<sockaddr>(address.bytes).sa_family;
  if (domain == AF_UNSPEC || domain == AF_NETLINK) return true;

  std::string name;
  Strings listeners;
  if (domain == AF_UNIX) {
    name = address.bytes.substr(std::min(name_offset, address.bytes.size()));
    std::ranges::replace(name, '\0', '@');
    if (name.starts_with("@cuda-") || name.starts_with("@nvidia")) return true;
    listeners = find_listeners(name);
  } else if (domain == AF_INET || domain == AF_INET6) {
    const int port = ntohs(as<sockaddr_in>(address.bytes).sin_port);
    name = fmt::format("port {} of {}", port, describe_host(address.bytes));
    if (!is_local(address.bytes)) throw Refusal("connect to " + name);
    listeners = find_listeners(port);
  } else {
    throw Refusal(fmt::format("connect to a socket of the address family {}", domain));
  }
  for (const std::string& inode : listeners) {
    if (std::ranges::none_of(family, [&](int process) { return holds_socket(process, inode); }))
      throw Refusal("connect to " + name);
  }
  return !listeners.empty();
}

bool is_system_service(const std::string& path) {
  const auto starts = [&](auto... names) { return (path.starts_with(names) || ...); };
  return starts("/run/nvidia-", "/tmp/nvidia-mps/", "/run/nscd/", "/run/nslcd/",
                "/var/lib/sss/pipes/nss", "/run/systemd/userdb/");
}

void move_socket(const SocketAddress& address, const std::string& path, StoppedCall& call) {
  if (address.argument < 0 || path.size() >= sizeof(sockaddr_un::sun_path))
    throw Refusal(fmt::format("use the socket {}, which culab cannot redirect", address.file));
  call.point_argument_at(address.argument, address.bytes.substr(0, name_offset) + path);
  call.set_argument(address.argument + 1, name_offset + path.size() + 1);
}

}  // namespace culab::fence
