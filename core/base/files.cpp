#include "base/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <random>
#include <system_error>
#include <utility>

#include "base/signals.hpp"
#include "base/text.hpp"

namespace culab::os {
namespace {

std::system_error failure(std::string_view action, const Path& path) {
  return {errno, std::generic_category(), fmt::format("cannot {} {}", action, path.string())};
}

Descriptor open_file(const Path& path, int flags) {
  Descriptor file(::open(path.c_str(), flags | O_CLOEXEC, 0666));
  if (!file) throw failure(flags == O_RDONLY ? "read" : "write", path);
  return file;
}

/// Some file systems cannot sync, and have nothing to lose by it.
bool sync(const Descriptor& file) {
  return ::fsync(file.number()) == 0 || errno == EINVAL;
}

}  // namespace

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

bool Descriptor::close() {
  return ::close(std::exchange(number_, -1)) == 0;
}

bool Descriptor::read_into(std::string& text) const {
  std::array<char, 65536> block;
  const ssize_t count = TEMP_FAILURE_RETRY(::read(number_, block.data(), block.size()));
  if (count > 0) text.append(block.data(), count);
  return count > 0;
}

bool write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = ::write(descriptor, text.data(), text.size());
    if (count < 0 && errno != EAGAIN && errno != EINTR) return false;
    if (pollfd room{descriptor, POLLOUT, 0}; count < 0) ::poll(&room, 1, -1);
    if (count > 0) text.remove_prefix(count);
  }
  return true;
}

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw failure("make", "a pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Descriptor open_to_read(const Path& path) {
  return open_file(path, O_RDONLY);
}

std::string read_file(const Path& path, std::size_t limit) {
  const Descriptor file = open_to_read(path);
  std::string text;
  errno = 0;
  while (text.size() <= limit && file.read_into(text)) errno = 0;
  if (errno != 0) throw failure("read", path);
  return text;
}

void write_file(const Path& path, std::string_view text, Durability durability) {
  write_file_in_pieces(path, [&](const WritePiece& write) { write(text); }, durability);
}

void write_file_in_pieces(const Path& path, const std::function<void(const WritePiece&)>& produce,
                          Durability durability) {
  const bool durable = durability == Durability::on_disk;
  std::error_code ignored;  // Opening the file gives the better message.
  std::filesystem::create_directories(path.parent_path(), ignored);
  // Threads, and shards on other machines, may be writing the same file of a cache.
  const Path draft = path.parent_path() /
                     fmt::format(".{:x}.{}.new", std::random_device()(), path.filename().string());
  Descriptor file = open_file(draft, O_WRONLY | O_CREAT | O_TRUNC);
  try {
    produce([&](std::string_view piece) {
      if (!file.write(piece)) throw failure("write", path);
    });
    if ((durable && !sync(file)) || !file.close() || ::rename(draft.c_str(), path.c_str()) != 0)
      throw failure("write", path);
  } catch (...) {
    ::unlink(draft.c_str());
    throw;
  }
  const Descriptor folder(::open((path.parent_path() / ".").c_str(), O_RDONLY | O_CLOEXEC));
  if (durable && folder && !sync(folder)) throw failure("write", path);
}

void append_file(const Path& path, std::string_view text) {
  Descriptor file = open_file(path, O_WRONLY | O_APPEND);
  if (!file.write(text) || !file.close()) throw failure("write", path);
}

void sync_file(const Path& path) {
  if (const Descriptor file(::open(path.c_str(), O_WRONLY | O_CLOEXEC)); file) sync(file);
}

void remove_tree(const Path& path) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  if (fs::is_directory(fs::symlink_status(path, ignored))) {
    fs::permissions(path, fs::perms::owner_all, fs::perm_options::add, ignored);
    for (fs::directory_iterator entry(path, ignored); entry != end(entry); entry.increment(ignored))
      remove_tree(entry->path());
  }
  fs::remove(path, ignored);
}

bool is_executable(const Path& path) {
  return ::access(path.c_str(), X_OK) == 0 && is_regular_file(path);
}

bool is_within(const std::string& path, const std::string& folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

std::string file_stamp(const Path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return "";
  return fmt::format("{}:{}:{}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec);
}

Descriptor lock_file(const Path& path) {
  Descriptor file = open_file(path, O_RDWR | O_CREAT);
  if (::flock(file.number(), LOCK_EX) != 0 && errno == EINTR) throw Interrupted();
  return file;
}

std::optional<Descriptor> try_lock_file(const Path& path) {
  Descriptor file = open_file(path, O_RDWR | O_CREAT);
  // Not flock: a child that was just forked would share that lock, and keep it past our death.
  if (::lockf(file.number(), F_TLOCK, 0) != 0 && (errno == EAGAIN || errno == EACCES))
    return std::nullopt;
  return file;
}

SharedFile::SharedFile(const Path& path, std::size_t bytes) : bytes_(bytes) {
  const Descriptor file = open_file(path, O_RDWR | O_CREAT | O_EXCL);
  // Reserved now, since a full disk would otherwise kill whoever first writes to a page.
  errno = ::posix_fallocate(file.number(), 0, static_cast<off_t>(bytes));
  if (errno != 0) throw failure("write", path);
  data_ = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.number(), 0);
  if (data_ == MAP_FAILED) throw failure("map", path);
}

SharedFile::~SharedFile() {
  ::munmap(data_, bytes_);
}

TemporaryFolder::TemporaryFolder() {
  std::string name = absolute(std::filesystem::temp_directory_path()) / "culab-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw failure("make", name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  remove_tree(path_);
}

}  // namespace culab::os
