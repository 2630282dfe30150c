#include "races/log.hpp"

#include <algorithm>

namespace culab::races {
namespace {

using Index = std::array<unsigned, 3>;

Index index_of(unsigned number, const Index& size) {
  return {number % size[0], number / size[0] % size[1], number / size[0] / size[1]};
}

std::string format_index(const Index& index) {
  return "(" + std::to_string(index[0]) + "," + std::to_string(index[1]) + "," +
         std::to_string(index[2]) + ")";
}

std::string describe_access(const Site& site, Access access, const Frames& frames,
                            const Shape& shape) {
  std::string text = site.reads && site.writes ? "atomic" : site.writes ? "write" : "read";
  text += "\tthread " + format_index(index_of(access.of.thread, shape.block)) + " in block " +
          format_index(index_of(access.of.block, shape.grid)) + "\t";
  for (const std::string& frame : frames) text += frame + frame_separator;
  return text;
}

/// One that the kernel never reads, if only such indices tell the two threads apart.
std::string find_ignored_index(const Report& report, const Code& code, const Shape& shape) {
  const auto &one = report.earlier.of, &other = report.later.of;
  std::string ignored;
  bool differ_otherwise = code.calls_out;
  const auto compare = [&](const std::string& name, const Index& left, const Index& right) {
    for (std::size_t axis = 0; axis < left.size(); ++axis) {
      const std::string index = name + "xyz"[axis];
      if (left[axis] == right[axis]) continue;
      differ_otherwise |= code.indices_read.contains(index);
      ignored = index;
    }
  };
  compare("threadIdx.", index_of(one.thread, shape.block), index_of(other.thread, shape.block));
  compare("blockIdx.", index_of(one.block, shape.grid), index_of(other.block, shape.grid));
  return differ_otherwise ? "" : ignored;
}

const char* name_of(Conflict conflict) {
  constexpr std::array names{"",
                             "barrier_between_blocks",
                             "unordered_threads",
                             "no_fence_before_signal",
                             "no_fence_after_signal",
                             "left_barrier_loop"};
  return names.at(static_cast<std::size_t>(conflict));
}

}  // namespace

std::string describe_reports(const Reports& all, const Code& code, const std::string& symbol,
                             const Shape& shape) {
  std::vector<Report> reports(std::begin(all.slots), std::end(all.slots));
  std::erase_if(reports, [](const Report& report) { return report.conflict == Conflict::none; });
  std::ranges::stable_sort(reports, {}, &Report::conflict);
  std::string lines;
  for (const Report& report : reports) {
    const unsigned first = report.earlier.of.site, second = report.later.of.site;
    const bool is_loop = report.conflict == Conflict::left_barrier_loop;
    const Frames& frames =
        is_loop && code.loops.contains(first) ? code.loops.at(first) : code.frames.at(first);
    lines += "hazard\t" + symbol + "\t" + name_of(report.conflict) + "\t" +
             (is_loop ? "" : find_ignored_index(report, code, shape)) + "\t" +
             describe_access(code.sites.at(first), report.earlier, frames, shape) + "\t" +
             describe_access(code.sites.at(second), report.later, code.frames.at(second), shape) +
             "\n";
  }
  return lines;
}

}  // namespace culab::races
