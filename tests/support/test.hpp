// Catch2, version 2 or 3.
#pragma once

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include "support/sandbox.hpp"

/// Shows the text if the part is not in it.
#define CHECK_CONTAINS(text, part)                          \
  do {                                                      \
    const std::string checked_text{std::string_view(text)}; \
    INFO(checked_text << "\nshould contain: " << (part));   \
    CHECK(culab::contains(checked_text, part));             \
  } while (false)
