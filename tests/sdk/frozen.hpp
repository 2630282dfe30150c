// What the tests of each release's frozen files share.
#pragma once

#include <culab/abi.h>

#include <cstddef>
#include <nlohmann/json.hpp>

#include "model/json.hpp"
#include "support/test.hpp"

// Each field keeps its place for good. A new one goes at the end of its struct.
#define AT(type, field, offset) static_assert(offsetof(culab_##type, field) == (offset))

namespace culab::test {

/// Every field of the file is still there when today's code has read and written it.
inline void require_opens_whole(const os::Path& results) {
  const std::string stored = os::read_file(results);
  const auto now = nlohmann::json::parse(format_results(parse_results(stored))).flatten();
  const auto then = nlohmann::json::parse(stored).flatten();
  for (const auto& field : then.items()) {
    INFO(field.key());
    REQUIRE((now.at(field.key()) == field.value()));
  }
}

}  // namespace culab::test
