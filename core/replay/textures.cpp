#include "replay/textures.hpp"

#include <ranges>

#include "capture/pointers.hpp"
#include "replay/problem.hpp"
#include "trace/driver.hpp"

namespace culab::replay {

CUarray Textures::make_array(const capture::Texture& texture, const std::string& file) {
  std::string texels(texture.array_bytes(), '\0');
  read_exactly(file, texels);
  CUDA_MEMCPY3D copy = texture.extent();
  require(DRIVER(cuArray3DCreate_v2)(&copy.dstArray, &texture.array), "making a texture");
  arrays_.push_back(copy.dstArray);
  copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
  copy.srcMemoryType = CU_MEMORYTYPE_HOST;
  copy.srcHost = texels.data();
  require(DRIVER(cuMemcpy3D_v2)(&copy), "filling a texture");
  return copy.dstArray;
}

/// A handle is a small index, so copies of each are made until its own comes.
Textures::Textures(const capture::Launch& launch, const std::string& folder,
                   std::span<const std::uint64_t> starts) {
  constexpr std::size_t most_objects = 1 << 16;
  for (std::size_t index = 0; index < launch.textures.size(); ++index) {
    capture::Texture texture = launch.textures[index];
    CUDA_RESOURCE_DESC& resource = texture.resource;
    if (texture.has_array()) {
      resource.res.array.hArray = make_array(texture, folder + "/" + capture::texture_file(index));
    } else {
      capture::relocate({reinterpret_cast<char*>(&resource), sizeof resource}, launch.blocks,
                        starts);
    }
    for (CUtexObject made = 0; made != texture.handle;) {
      if (objects_.size() == most_objects)
        throw Problem("A texture could not be given the handle that it had in the program.");
      require(DRIVER(cuTexObjectCreate)(&made, &resource, &texture.sampling, nullptr),
              "making a texture");
      objects_.push_back(made);
    }
  }
}

/// The last first, so that the handles come in the same order again.
Textures::~Textures() {
  for (const CUtexObject object : std::views::reverse(objects_)) DRIVER(cuTexObjectDestroy)(object);
  for (CUarray array : arrays_) DRIVER(cuArrayDestroy)(array);
}

}  // namespace culab::replay
