// What two runs of one program printed differently.
#pragma once

#include <string>

namespace culab {

/// The lines of `fuller` that `other` lacks, but for those that only have other numbers in them.
std::string extra_lines(const std::string& fuller, const std::string& other);

}  // namespace culab
