#include "base/digest.hpp"

#include <random>

#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

TEST_CASE("a digest names its algorithm, and is that of xxhsum") {
  CHECK(digest("") == "xxh3-2d06800538d394c2");
  CHECK(short_digest("", 6) == "2d0680");
}

TEST_CASE("a file's digest is that of its bytes, whatever its size") {
  const Sandbox box;
  std::mt19937 random(27);
  for (const std::size_t size : {0, 1, 240, 241, 65'536, 3'000'001}) {
    std::string bytes(size, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    box.write("file", bytes);
    CHECK(digest_file(box / "file") == digest(bytes));
  }
}
