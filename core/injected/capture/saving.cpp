#include "injected/capture/saving.hpp"

#include <fstream>
#include <ranges>
#include <set>

#include "capture/order.hpp"
#include "capture/pointers.hpp"
#include "capture/symbols.hpp"
#include "injected/checks/work.hpp"
#include "trace/driver.hpp"

namespace culab::injected {
namespace {

using capture::Block;
using Path = std::filesystem::path;

constexpr std::size_t stage_bytes = std::size_t{16} << 20, most_searched_for_handles = 4096;

const std::string& find_cubin(const Holdings& holdings, CUmodule module,
                              const std::string& symbol) {
  if (holdings.cubin_of.contains(module)) return holdings.cubins[holdings.cubin_of.at(module)];
  for (const std::string& cubin : std::views::reverse(holdings.cubins)) {
    if (cubin.find(symbol) == std::string::npos) continue;
    if (std::ranges::count(capture::symbols_of(cubin), symbol, &capture::CubinSymbol::name) > 0)
      return cubin;
  }
  throw std::runtime_error("CUPTI did not report the module that holds the kernel's code");
}

/// The compiler's own hold addresses of code, or never change.
bool is_users_variable(const capture::CubinSymbol& symbol) {
  const std::string name = capture::plain_name(symbol.name);
  const bool is_cccl_function_object =
      name.find("cuda::std::") != std::string::npos || name.find("thrust::") != std::string::npos;
  return !symbol.is_function && !name.starts_with('$') && !name.starts_with("__") &&
         !name.starts_with("vtable for") && !is_cccl_function_object;
}

std::vector<Block> find_candidates(const Holdings& holdings, CUmodule module,
                                   const std::string& cubin) {
  std::vector<Block> blocks;
  for (const auto& [address, bytes] : holdings.allocations) blocks.push_back({address, bytes});
  for (const capture::CubinSymbol& symbol : capture::symbols_of(cubin)) {
    CUdeviceptr address = 0;
    std::size_t bytes = 0;
    if (is_users_variable(symbol) &&
        DRIVER(cuModuleGetGlobal_v2)(&address, &bytes, module, symbol.name.c_str()) == CUDA_SUCCESS)
      blocks.push_back({.address = address, .bytes = bytes, .variable = symbol.name});
  }
  std::ranges::sort(blocks, {}, &Block::address);
  return blocks;
}

bool is_pinned(std::uint64_t address) {
  unsigned managed = 0;
  DRIVER(cuPointerGetAttribute)(&managed, CU_POINTER_ATTRIBUTE_IS_MANAGED, address);
  return allocation_at(address).host_sees && managed == 0;
}

class Saver {
 public:
  Saver(capture::Launch& launch, Path folder) : launch_(launch), folder_(std::move(folder)) {
    require(DRIVER(cuMemAllocHost_v2)(reinterpret_cast<void**>(&stage_), stage_bytes),
            "allocating pinned memory");
  }

  void choose_memory(std::vector<Block> candidates, const Holdings& holdings);
  void require_room() const;
  void save_before();
  void save_after();

 private:
  void read_in_pieces(const Block& block, const auto& use) const {
    for (std::uint64_t at = 0; at < block.bytes; at += stage_bytes) {
      const std::size_t count = std::min<std::uint64_t>(stage_bytes, block.bytes - at);
      require(DRIVER(cuMemcpy)(reinterpret_cast<CUdeviceptr>(stage_), block.address + at, count),
              "reading its memory");
      use(std::string_view(stage_, count));
    }
  }

  void save_block(const Block& block, const std::string& name) const {
    std::ofstream file(folder_ / name, std::ios::binary);
    read_in_pieces(block, [&](std::string_view piece) { file << piece; });
    if (!file.flush())
      throw std::runtime_error(
          "the kernel's memory could not be written to disk. Make room, or give --out a folder on "
          "another disk");
  }

  capture::Launch& launch_;
  Path folder_;
  char* stage_ = nullptr;
};

/// All that the arguments and the module's variables lead to.
void Saver::choose_memory(std::vector<Block> candidates, const Holdings& holdings) {
  std::set<std::size_t> reached;
  std::set<CUtexObject> handles;
  std::vector<std::size_t> unread;
  const auto reach = [&](std::size_t block) {
    if (reached.insert(block).second) unread.push_back(block);
  };
  const auto follow = [&](std::string_view bytes) {
    bool found = false;
    capture::for_each_pointer(bytes, candidates,
                              [&](std::size_t /*at*/, std::uint64_t /*word*/, std::size_t block) {
                                found = true;
                                reach(block);
                              });
    return found;
  };
  // A handle is a small number, so a texture that is not used may be taken along.
  const auto follow_textures = [&](std::string_view bytes) {
    CUtexObject word = 0;
    for (std::size_t at = 0; at + sizeof word <= std::min(bytes.size(), most_searched_for_handles);
         at += sizeof word) {
      std::memcpy(&word, &bytes[at], sizeof word);
      if (!holdings.textures.contains(word) || !handles.insert(word).second) continue;
      const CUDA_RESOURCE_DESC& resource = holdings.textures.at(word).resource;
      follow({reinterpret_cast<const char*>(&resource), sizeof resource});
    }
  };
  for (std::size_t block = 0; block < candidates.size(); ++block) {
    if (!candidates[block].variable.empty()) reach(block);
  }
  for (const std::string& argument : launch_.arguments) {
    follow(argument);
    follow_textures(argument);
  }
  while (!unread.empty()) {
    Block& block = candidates[unread.back()];
    unread.pop_back();
    block.pinned = block.variable.empty() && is_pinned(block.address);
    read_in_pieces(block, [&](std::string_view piece) {
      block.holds_pointers |= follow(piece);
      follow_textures(piece);
    });
  }
  for (const std::size_t block : reached) launch_.blocks.push_back(candidates[block]);
  for (const CUtexObject handle : handles) {
    capture::Texture& texture = launch_.textures.emplace_back(holdings.textures.at(handle));
    if (texture.resource.resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY)
      throw std::runtime_error("the kernel has a texture with mipmaps, which culab cannot save");
    if (texture.has_array())
      require(DRIVER(cuArray3DGetDescriptor_v2)(&texture.array, texture.resource.res.array.hArray),
              "reading a texture");
  }
}

void Saver::require_room() const {
  std::uint64_t bytes = 0;
  for (const Block& block : launch_.blocks) bytes += block.bytes;
  for (const capture::Texture& texture : launch_.textures) bytes += texture.array_bytes();
  leave_file(folder_ / capture::size_file, std::to_string(bytes));
  const auto megabytes = [](std::uint64_t count) {
    return std::to_string(count / 1'000'000 + 1) + " MB";
  };
  if (const std::uint64_t room = std::filesystem::space(folder_).available; 2 * bytes > room)
    throw std::runtime_error("the capture needs up to " + megabytes(2 * bytes) +
                             " while it is made, and that disk has only " + megabytes(room) +
                             " free. Give --out a folder on another disk");
}

void Saver::save_before() {
  for (std::size_t index = 0; index < launch_.blocks.size(); ++index)
    save_block(launch_.blocks[index], capture::before_file(index));
  for (std::size_t index = 0; index < launch_.textures.size(); ++index) {
    const capture::Texture& texture = launch_.textures[index];
    if (!texture.has_array()) continue;
    std::string texels(texture.array_bytes(), '\0');
    CUDA_MEMCPY3D copy = texture.extent();
    copy.srcMemoryType = CU_MEMORYTYPE_ARRAY;
    copy.srcArray = texture.resource.res.array.hArray;
    copy.dstMemoryType = CU_MEMORYTYPE_HOST;
    copy.dstHost = texels.data();
    require(DRIVER(cuMemcpy3D_v2)(&copy), "reading a texture");
    leave_file(folder_ / capture::texture_file(index), texels);
  }
}

void Saver::save_after() {
  std::string old;
  for (std::size_t index = 0; index < launch_.blocks.size(); ++index) {
    Block& block = launch_.blocks[index];
    std::ifstream before(folder_ / capture::before_file(index), std::ios::binary);
    read_in_pieces(block, [&](std::string_view piece) {
      if (block.changed) return;
      old.resize(piece.size());
      before.read(old.data(), static_cast<std::streamsize>(old.size()));
      block.changed = piece != old;
    });
    if (block.changed) save_block(block, capture::after_file(index));
  }
}

int architecture_of_card() {
  CUdevice device = 0;
  int major = 0, minor = 0;
  DRIVER(cuCtxGetDevice)(&device);
  DRIVER(cuDeviceGetAttribute)(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
  DRIVER(cuDeviceGetAttribute)(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
  return 10 * major + minor;
}

}  // namespace

CUfunction function_of(void* handle) {
  const auto load = find_in_driver<CUresult(CUfunction)>("cuFuncLoad");
  if (load == nullptr) throw std::runtime_error("capturing needs a driver for CUDA 12.4 or later");
  auto* function = static_cast<CUfunction>(handle);
  CUmodule module = nullptr;
  if (DRIVER(cuFuncGetModule)(&module, function) != CUDA_SUCCESS)
    require(DRIVER(cuKernelGetFunction)(&function, static_cast<CUkernel>(handle)),
            "loading its code");
  require(load(function), "loading its code");
  return function;
}

std::vector<std::string> copy_arguments(CUfunction function, void** pointers, void** extra) {
  const char* packed = nullptr;
  for (; extra != nullptr && *extra != CU_LAUNCH_PARAM_END; extra += 2) {
    if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER) packed = static_cast<const char*>(extra[1]);
  }
  const std::vector<ParameterSlot> slots = parameter_slots_of(function).value();
  std::vector<std::string> arguments;
  arguments.reserve(slots.size());
  for (const auto& [offset, size] : slots)
    arguments.emplace_back(
        packed != nullptr ? packed + offset : static_cast<const char*>(pointers[arguments.size()]),
        size);
  return arguments;
}

void save_launch(capture::Launch launch, CUfunction function, const Holdings& holdings,
                 const Path& folder) {
  require(DRIVER(cuCtxSynchronize)(), "waiting for the work before the kernel");
  CUmodule module = nullptr;
  require(DRIVER(cuFuncGetModule)(&module, function), "finding its code");
  const std::string& cubin = find_cubin(holdings, module, launch.symbol);
  leave_file(folder / capture::code_file, cubin);
  launch.architecture = architecture_of_card();

  Saver saver(launch, folder);
  saver.choose_memory(find_candidates(holdings, module, cubin), holdings);
  saver.require_room();
  saver.save_before();
  require(capture::start(launch, function, launch.shape, launch.arguments, nullptr),
          "launching the kernel");
  require(DRIVER(cuCtxSynchronize)(), "the kernel ran");
  saver.save_after();
  leave_file(folder / capture::launch_file, capture::format_launch(launch));
}

void leave_file(const Path& path, std::string_view text) {
  const Path unfinished = path.string() + ".part";
  if (!(std::ofstream(unfinished, std::ios::binary) << text).flush())
    throw std::runtime_error(path.filename().string() + " could not be written");
  std::filesystem::rename(unfinished, path);
}

}  // namespace culab::injected
