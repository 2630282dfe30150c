#include "base/digest.hpp"

#include <fmt/format.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace culab {
namespace {

constexpr std::string_view algorithm = "xxh3-";

std::string tagged(XXH64_hash_t hash) {
  return fmt::format("{}{:016x}", algorithm, hash);
}

}  // namespace

std::string digest(std::string_view bytes) {
  return tagged(XXH3_64bits(bytes.data(), bytes.size()));
}

std::string digest_file(const os::Path& path) {
  const os::Descriptor file = os::open_to_read(path);
  XXH3_state_t state{};
  XXH3_64bits_reset(&state);
  std::string piece;
  for (errno = 0; file.read_into(piece); errno = 0) {
    XXH3_64bits_update(&state, piece.data(), piece.size());
    piece.clear();
  }
  if (errno != 0)
    throw std::system_error(errno, std::generic_category(), "cannot read " + path.string());
  return tagged(XXH3_64bits_digest(&state));
}

std::string short_digest(std::string_view bytes, std::size_t digits) {
  return digest(bytes).substr(algorithm.size(), digits);
}

}  // namespace culab
