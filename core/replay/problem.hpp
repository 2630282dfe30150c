// What keeps a launch from being replayed, and the reading of its files.
#pragma once

#include <cuda.h>

#include <algorithm>
#include <fstream>
#include <future>
#include <span>
#include <sstream>
#include <stdexcept>
#include <vector>

namespace culab::replay {

struct Problem : std::runtime_error {
  explicit Problem(const std::string& text, CUresult result = CUDA_SUCCESS)
      : std::runtime_error(text), error(result) {}

  int error;  // The runtime gives its errors the same numbers.
};

inline void require(CUresult result, const char* step) {
  if (result != CUDA_SUCCESS) throw Problem(step, result);
}

inline std::string read_file(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

/// Most of the time goes to touching new pages, so a large file is read by several threads.
inline void read_exactly(const std::string& path, std::span<char> bytes) {
  constexpr std::size_t least_part = std::size_t{64} << 20, most_parts = 8;
  const std::size_t part = std::max(least_part, bytes.size() / most_parts + 1);
  const auto read_part = [&](std::size_t at) {
    const std::size_t count = std::min(part, bytes.size() - at);
    return !std::ifstream(path, std::ios::binary)
                .seekg(static_cast<std::streamoff>(at))
                .read(&bytes[at], static_cast<std::streamsize>(count))
                .fail();
  };
  std::vector<std::future<bool>> parts;
  for (std::size_t at = 0; at < bytes.size(); at += part)
    parts.push_back(std::async(std::launch::async, read_part, at));
  if (!std::ranges::all_of(parts, &std::future<bool>::get))
    throw Problem("The capture's file " + path.substr(path.rfind('/') + 1) +
                  " is missing or truncated. Run culab capture again.");
}

}  // namespace culab::replay
