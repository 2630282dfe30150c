// Files. A failure throws std::system_error with the path in its message.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace culab::os {

using Path = std::filesystem::path;

/// False if not all could be written; errno says why. It waits for room, also where another process
/// has set the descriptor not to block.
[[nodiscard]] bool write_all(int descriptor, std::string_view text);

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.number_) { other.number_ = -1; }
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

  /// Appends what one read gives. False at the end of the file.
  bool read_into(std::string& text) const;

  [[nodiscard]] bool write(std::string_view text) const { return write_all(number_, text); }

  /// Over a network or a quota, only this may tell that a write failed.
  [[nodiscard]] bool close();

 private:
  int number_ = -1;
};

struct Pipe {
  Descriptor read, write;
};

Pipe make_pipe();

Descriptor open_to_read(const Path& path);

/// Stops reading soon after `limit` bytes.
std::string read_file(const Path& path, std::size_t limit = std::string::npos);

/// Whether a file is on the disk when its writing returns, which takes milliseconds.
enum class Durability : std::uint8_t { on_disk, none };

/// Replaces the file whole, or leaves it as it was. Makes its folder.
void write_file(const Path& path, std::string_view text,
                Durability durability = Durability::on_disk);

/// The same for a text that `produce` hands over piece by piece.
using WritePiece = std::function<void(std::string_view)>;
void write_file_in_pieces(const Path& path, const std::function<void(const WritePiece&)>& produce,
                          Durability durability = Durability::on_disk);

/// Adds to the end of a file that exists.
void append_file(const Path& path, std::string_view text);

/// Puts what has been written to the file on the disk, if it can. It does not throw.
void sync_file(const Path& path);

/// Removes a folder with all in it, even what is read-only. It does not throw.
void remove_tree(const Path& path);

bool is_executable(const Path& path);

/// Whether the path is that folder, or lies in it, by its text alone. The folder has no last slash.
bool is_within(const std::string& path, const std::string& folder);

/// Changes when the file is rewritten or replaced; empty if it is gone.
std::string file_stamp(const Path& path);

/// Holds the file, which it creates, against other processes until the descriptor is closed. Where
/// the file system has no locks, as on some Lustre mounts, it holds nothing and goes on.
Descriptor lock_file(const Path& path);
std::optional<Descriptor> try_lock_file(const Path& path);

/// A new file of zeros, in memory that other processes can map too.
class SharedFile {
 public:
  SharedFile(const Path& path, std::size_t bytes);
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;
  ~SharedFile();

  [[nodiscard]] void* data() const { return data_; }

 private:
  void* data_;
  std::size_t bytes_;
};

/// A private folder, removed with the object.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace culab::os
