// A report as one page that needs no other file and no network.
#pragma once

#include "report/document.hpp"

namespace culab {

/// From report.md and the charts that it shows.
std::string render_html(const Files& files);

}  // namespace culab
