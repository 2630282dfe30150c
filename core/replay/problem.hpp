// What keeps a launch from being replayed, and the reading of its files.
#pragma once

#include <cuda.h>

#include <fstream>
#include <span>
#include <sstream>
#include <stdexcept>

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

inline void read_exactly(const std::string& path, std::span<char> bytes) {
  if (!std::ifstream(path, std::ios::binary)
           .read(bytes.data(), static_cast<std::streamsize>(bytes.size())))
    throw Problem("The capture's file " + path.substr(path.rfind('/') + 1) +
                  " is missing or cut short.");
}

}  // namespace culab::replay
