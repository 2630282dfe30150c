// Reads a kernel from nvdisasm's listing. The Sanitizer API tells of no fence, and to it a volatile
// access looks like any other, so those must be learnt from the code.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "races/shadow.hpp"
#include "sass/listing.hpp"

namespace culab::races {

using sass::Frames;

struct Code {
  std::vector<std::uint16_t> site_of;  // For each instruction; 0 if it is no site.
  std::vector<Site> sites{{}};
  std::vector<Frames> frames{{}};    // Of each site.
  std::map<unsigned, Frames> loops;  // The innermost around each barrier, by its site.

  bool has_barriers = false;     // Or it may have, in a function that it calls.
  bool calls_out = false;        // To a function that is not part of it.
  bool waits_for_flag = false;   // Threads of a block hand over with a fence and a polling loop.
  bool has_other_waits = false;  // Such as named barriers and mbarriers.
  bool waits_for_cluster = false;
  std::set<std::string> indices_read;  // "threadIdx.y"
};

/// It has no instructions if the listing lacks the kernel.
Code read_code(std::string_view listing, const std::string& symbol);

}  // namespace culab::races
