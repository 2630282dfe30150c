// The texture objects of a capture, with the handles that its arguments hold.
#pragma once

#include <span>

#include "capture/launch.hpp"

namespace culab::replay {

class Textures {
 public:
  /// Throws a Problem.
  Textures(const capture::Launch& launch, const std::string& folder,
           std::span<const std::uint64_t> starts);
  Textures(const Textures&) = delete;
  Textures& operator=(const Textures&) = delete;
  ~Textures();

 private:
  CUarray make_array(const capture::Texture& texture, const std::string& file);

  std::vector<CUtexObject> objects_;
  std::vector<CUarray> arrays_;
};

}  // namespace culab::replay
