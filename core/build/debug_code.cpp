// Tells a debug build from its binary, so that it does not matter how -G reached nvcc.

#include <cstdint>
#include <cstring>

#include "build/program_files.hpp"

namespace culab {
namespace {

// nvcc keeps GPU code in fat binaries. Each has a header, and then an image for each architecture,
// whose own header is never compressed. CUDA 12.1 to 13.0 were seen to share this layout.

/// The magic number, version 1, and the size of the header.
constexpr std::string_view fat_binary_start{"\x50\xED\x55\xBA\x01\x00\x10\x00", 8};

struct FatBinaryHeader {
  std::uint64_t start;
  std::uint64_t image_bytes;
};

struct ImageHeader {
  std::uint16_t kind, version;
  std::uint32_t header_bytes;
  std::uint64_t code_bytes;
  std::uint64_t compression, target, name;
  std::uint64_t flags;
};

constexpr std::uint16_t ptx_image = 1, machine_code_image = 2;
constexpr std::uint64_t debug_flag = 2;

bool has_debug_image(std::string_view images) {
  for (ImageHeader image{}; images.size() >= sizeof image;) {
    std::memcpy(&image, images.data(), sizeof image);
    if (image.header_bytes < sizeof image || image.code_bytes > images.size() ||
        image.header_bytes + image.code_bytes > images.size())
      return false;
    const bool is_code = image.kind == ptx_image || image.kind == machine_code_image;
    if (is_code && (image.flags & debug_flag) != 0) return true;
    images.remove_prefix(image.header_bytes + image.code_bytes);
  }
  return false;
}

}  // namespace

bool has_debug_code(std::string_view executable) {
  for (std::size_t at = 0;
       (at = executable.find(fat_binary_start, at)) != std::string_view::npos;) {
    FatBinaryHeader header{};
    if (executable.size() - at < sizeof header) break;
    std::memcpy(&header, executable.data() + at, sizeof header);
    at += sizeof header;
    if (header.image_bytes <= executable.size() - at &&
        has_debug_image(executable.substr(at, header.image_bytes)))
      return true;
  }
  return false;
}

}  // namespace culab
