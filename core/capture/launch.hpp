// One launch of a kernel, as a capture's folder holds it. docs/formats.md describes the files.
//
// This part is shared by the library that saves a launch, the plugin that replays it, and the
// runner. So it needs nothing but the standard library and CUDA's header.
#pragma once

#include <cuda.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace culab::capture {

constexpr int format = 1;
constexpr const char* launch_file = "launch.txt";
constexpr const char* code_file = "kernel.cubin";
constexpr const char* unknown_type = "bytes";

/// An allocation, or a __device__ or __constant__ variable.
struct Block {
  std::uint64_t address = 0, bytes = 0;  // In the process that was captured.
  bool pinned = false, changed = false, holds_pointers = false;
  std::string variable;  // Its symbol, if it is one.
  std::string name, type = unknown_type;
};

struct Texture {
  CUtexObject handle = 0;
  CUDA_RESOURCE_DESC resource{};
  CUDA_TEXTURE_DESC sampling{};
  CUDA_ARRAY3D_DESCRIPTOR array{};  // If the resource is one.

  [[nodiscard]] bool has_array() const { return resource.resType == CU_RESOURCE_TYPE_ARRAY; }

  /// Of the whole array, without its two ends. The host's copy has no gaps.
  [[nodiscard]] CUDA_MEMCPY3D extent() const;
  [[nodiscard]] std::size_t array_bytes() const;
};

struct Shape {
  std::array<unsigned, 3> grid{1, 1, 1}, block{1, 1, 1};
  unsigned shared_bytes = 0;
};

struct Launch {
  std::string symbol;
  int architecture = 0;  // 90
  Shape shape;
  std::array<unsigned, 3> cluster{};  // Zeros unless the launch gave it.
  bool cooperative = false;
  std::vector<std::string> arguments;  // The bytes of each.
  std::vector<Block> blocks;           // In the order of their addresses.
  std::vector<Texture> textures;
  std::string
      source;  // The file of the folder's sources from which it is compiled, if there is one.
  std::vector<std::string> flags;  // For that.
};

std::string format_launch(const Launch& launch);

/// Throws std::runtime_error, in a clause, if the text is of a later format or of none.
Launch parse_launch(const std::string& text);

/// What the block held before the launch. Until the capture is proved, those that changed also have
/// a file for what they held after it.
std::string before_file(std::size_t block);
std::string after_file(std::size_t block);
std::string texture_file(std::size_t texture);

/// With the cluster and the cooperation that it was launched with.
CUresult start(const Launch& launch, CUfunction function, const Shape& shape,
               std::vector<std::string>& arguments, CUstream stream);

}  // namespace culab::capture
