// Where a call to a socket is going, and whether that is a server of the run's own.
#pragma once

#include <set>
#include <vector>

#include "fence/system_calls.hpp"

namespace culab::fence {

struct SocketAddress {
  std::string bytes;  // A sockaddr.
  std::string file;   // If it is that of a Unix socket with a path.
  int argument = -1;  // That points to it, with its length in the next; -1 if it is in a message.
};

std::vector<SocketAddress> addresses_in(const SystemCall& kind, const StoppedCall& call);

/// For an address that is no file. False if it is on this machine, and nothing listens there.
/// Throws Refusal if it may be anybody else's.
bool reaches_own_server(const SocketAddress& address, const std::set<int>& family);

/// Whether the socket is one that the GPU's driver needs, or that gives the names of users.
bool is_system_service(const std::string& path);

/// Gives the call another path for the socket. Throws Refusal if it cannot.
void move_socket(const SocketAddress& address, const std::string& path, StoppedCall& call);

}  // namespace culab::fence
