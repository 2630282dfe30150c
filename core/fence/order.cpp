#include "fence/order.hpp"

#include <sys/socket.h>
#include <unistd.h>

namespace culab::fence {
namespace {

void append_size(std::string& bytes, std::size_t size) {
  bytes.append(reinterpret_cast<const char*>(&size), sizeof size);
}

bool receive_all(const os::Descriptor& socket, void* to, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(::read(socket.number(), static_cast<char*>(to) + done, size - done));
    if (count <= 0) return false;
    done += count;
  }
  return true;
}

/// A list as one word. Each item ends with a zero, which none can hold.
std::string pack(const Strings& items) {
  std::string packed;
  for (const std::string& item : items) packed.append(item.c_str()).push_back('\0');
  return packed;
}

}  // namespace

Strings to_words(const Order& order) {
  const os::Command& command = order.command;
  return {pack(command.arguments),
          pack(command.environment),
          command.folder,
          std::string(name_of(order.mode)),
          order.at_terminal ? "terminal" : "",
          order.layer,
          pack(order.shared)};
}

Order order_from(const Strings& words) {
  return {{split(words.at(0), '\0'), split(words.at(1), '\0'), words.at(2)},
          from_name<Mode>(words.at(3)).value(),
          !words.at(4).empty(),
          words.at(5),
          split(words.at(6), '\0')};
}

void send_message(const os::Descriptor& socket, const Strings& words) {
  std::string bytes;
  append_size(bytes, words.size());
  for (const std::string& word : words) {
    append_size(bytes, word.size());
    bytes += word;
  }
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(::send(socket.number(), rest.data(), rest.size(), MSG_NOSIGNAL));
    if (count < 0) return;
    rest.remove_prefix(count);
  }
}

Strings receive_message(const os::Descriptor& socket) {
  std::size_t size = 0;
  if (!receive_all(socket, &size, sizeof size)) return {};
  Strings words(size);
  for (std::string& word : words) {
    if (!receive_all(socket, &size, sizeof size)) return {};
    word.resize(size);
    if (!receive_all(socket, word.data(), size)) return {};
  }
  return words;
}

}  // namespace culab::fence
