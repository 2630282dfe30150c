#include "capture/launch.hpp"

#include <algorithm>
#include <cstring>
#include <iomanip>
#include <sstream>

#include "trace/driver.hpp"

namespace culab::capture {
namespace {

constexpr const char* first_word = "culab-capture";

std::string to_hex(std::string_view bytes) {
  std::ostringstream text;
  for (const unsigned char byte : bytes)
    text << std::hex << std::setw(2) << std::setfill('0') << +byte;
  return text.str();
}

std::string read_hex(std::istream& words) {
  std::string text, bytes;
  words >> text;
  for (std::size_t at = 0; at + 1 < text.size(); at += 2)
    bytes += static_cast<char>(std::strtoul(text.substr(at, 2).c_str(), nullptr, 16));
  return bytes;
}

/// For the driver's structs, whose layout never changes.
std::string struct_to_hex(const auto& value) {
  return to_hex({reinterpret_cast<const char*>(&value), sizeof value});
}

void read_struct(std::istream& words, auto& value) {
  const std::string bytes = read_hex(words);
  if (bytes.size() == sizeof value) {
    std::memcpy(&value, bytes.data(), sizeof value);
  } else {
    words.setstate(std::ios::failbit);
  }
}

void read_entry(const std::string& key, std::istream& words, Launch& launch) {
  const auto read_extents = [&](std::array<unsigned, 3>& extents) {
    words >> extents[0] >> extents[1] >> extents[2];
  };
  if (key == "kernel") words >> std::quoted(launch.symbol);
  if (key == "architecture") words >> launch.architecture;
  if (key == "grid") read_extents(launch.shape.grid);
  if (key == "block") read_extents(launch.shape.block);
  if (key == "cluster") read_extents(launch.cluster);
  if (key == "shared") words >> launch.shape.shared_bytes;
  if (key == "cooperative") words >> launch.cooperative;
  if (key == "source") words >> std::quoted(launch.source);
  if (key == "flag") words >> std::quoted(launch.flags.emplace_back());
  if (key == "argument") launch.arguments.push_back(read_hex(words));
  if (key == "memory") {
    Block& block = launch.blocks.emplace_back();
    words >> block.address >> block.bytes >> block.pinned >> block.changed >>
        block.holds_pointers >> std::quoted(block.variable) >> std::quoted(block.name) >>
        block.type;
  }
  if (key == "texture") {
    Texture& texture = launch.textures.emplace_back();
    words >> texture.handle;
    read_struct(words, texture.resource);
    read_struct(words, texture.sampling);
    read_struct(words, texture.array);
  }
}

std::size_t bytes_of(CUarray_format format) {
  switch (format) {
    case CU_AD_FORMAT_UNSIGNED_INT8:
    case CU_AD_FORMAT_SIGNED_INT8: return 1;
    case CU_AD_FORMAT_UNSIGNED_INT16:
    case CU_AD_FORMAT_SIGNED_INT16:
    case CU_AD_FORMAT_HALF: return 2;
    default: return 4;
  }
}

}  // namespace

CUDA_MEMCPY3D Texture::extent() const {
  CUDA_MEMCPY3D copy{};
  copy.WidthInBytes = copy.srcPitch = copy.dstPitch =
      array.Width * array.NumChannels * bytes_of(array.Format);
  copy.Height = copy.srcHeight = copy.dstHeight = std::max<std::size_t>(1, array.Height);
  copy.Depth = std::max<std::size_t>(1, array.Depth);
  return copy;
}

std::size_t Texture::array_bytes() const {
  const CUDA_MEMCPY3D copy = extent();
  return has_array() ? copy.WidthInBytes * copy.Height * copy.Depth : 0;
}

std::string format_launch(const Launch& launch) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  const auto write_extents = [&](const char* key, const std::array<unsigned, 3>& extents) {
    text << key << ' ' << extents[0] << ' ' << extents[1] << ' ' << extents[2] << '\n';
  };
  text << first_word << ' ' << format << "\nkernel " << std::quoted(launch.symbol)
       << "\narchitecture " << launch.architecture << "\nsource " << std::quoted(launch.source)
       << '\n';
  for (const std::string& flag : launch.flags) text << "flag " << std::quoted(flag) << '\n';
  write_extents("grid", launch.shape.grid);
  write_extents("block", launch.shape.block);
  write_extents("cluster", launch.cluster);
  text << "shared " << launch.shape.shared_bytes << "\ncooperative " << launch.cooperative << '\n';
  for (const std::string& argument : launch.arguments)
    text << "argument " << to_hex(argument) << '\n';
  for (const Block& block : launch.blocks) {
    text << "memory " << block.address << ' ' << block.bytes << ' ' << block.pinned << ' '
         << block.changed << ' ' << block.holds_pointers << ' ' << std::quoted(block.variable)
         << ' ' << std::quoted(block.name) << ' ' << block.type << '\n';
  }
  for (const Texture& texture : launch.textures) {
    text << "texture " << texture.handle << ' ' << struct_to_hex(texture.resource) << ' '
         << struct_to_hex(texture.sampling) << ' ' << struct_to_hex(texture.array) << '\n';
  }
  return text.str();
}

Launch parse_launch(const std::string& text) {
  std::istringstream words(text);
  words.imbue(std::locale::classic());
  std::string key;
  int version = 0;
  if (!(words >> key >> version) || key != first_word)
    throw std::runtime_error("its launch.txt was not written by culab capture");
  if (version > format)
    throw std::runtime_error("it is of format " + std::to_string(version) +
                             ", which needs a newer version of culab");
  Launch launch;
  bool is_sound = true;
  while (is_sound && words >> key) {
    read_entry(key, words, launch);
    is_sound = !words.fail();
  }
  if (!is_sound || launch.symbol.empty() ||
      !std::ranges::is_sorted(launch.blocks, {}, &Block::address))
    throw std::runtime_error(std::string("its ") + launch_file + " is damaged");
  return launch;
}

std::string before_file(std::size_t block) {
  return "memory-" + std::to_string(block) + ".bin";
}

std::string after_file(std::size_t block) {
  return "after-" + std::to_string(block) + ".bin";
}

std::string texture_file(std::size_t texture) {
  return "texture-" + std::to_string(texture) + ".bin";
}

CUresult start(const Launch& launch, CUfunction function, const Shape& shape,
               std::vector<std::string>& arguments, CUstream stream) {
  std::vector<CUlaunchAttribute> attributes;
  if (launch.cooperative)
    attributes.emplace_back(CUlaunchAttribute{CU_LAUNCH_ATTRIBUTE_COOPERATIVE}).value.cooperative =
        1;
  if (const auto [x, y, z] = launch.cluster; x > 0)
    attributes.emplace_back(CUlaunchAttribute{CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION})
        .value.clusterDim = {x, y, z};
  const auto& [grid, block, shared_bytes] = shape;
  const CUlaunchConfig config{
      grid[0],  grid[1],      grid[2], block[0],          block[1],
      block[2], shared_bytes, stream,  attributes.data(), static_cast<unsigned>(attributes.size())};
  std::vector<void*> pointers;
  pointers.reserve(arguments.size());
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  static auto* const launch_kernel = DRIVER(cuLaunchKernelEx);
  return launch_kernel(&config, function, pointers.data(), nullptr);
}

}  // namespace culab::capture
