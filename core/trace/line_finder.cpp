#include "trace/line_finder.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "trace/launches.hpp"
#include "trace/opcodes.hpp"

namespace culab {
namespace {

constexpr std::size_t instruction_bytes = 16;

/// Code whose time belongs to its caller. It is more than `is_foreign_file`, since the user may
/// keep CUTLASS in the project, where a fault in it has a line to quote and an edit of it must be
/// built.
bool is_in_library(const std::string& frame) {
  constexpr std::array folders{"-linux/include/",   "/cuda/include/",  "/usr/include/",
                               "/include/c++/",     "/site-packages/", "/dist-packages/",
                               "/include/cutlass/", "/include/cute/",  "/include/culab/",
                               "/sdk/culab/"};
  return std::ranges::any_of(folders,
                             [&](const char* folder) { return frame.find(folder) != frame.npos; });
}

/// Such as "$__internal_0_$__cuda_sm20_rem_s64". It has no lines, but the listing gives it those of
/// the instruction before.
bool is_compilers_routine(const std::string& label) {
  return !label.empty() && label.substr(label.rfind('$')).starts_with("$__");
}

/// One for each instruction. Triton does not always say who called a library's function, and the
/// instructions before it are then the caller's as a rule.
sass::Frames users_frames(const std::vector<sass::Instruction>& code) {
  sass::Frames chosen;
  std::string latest;
  for (const sass::Instruction& instruction : code) {
    const sass::Frames& frames = instruction.frames;
    const auto users = std::ranges::find_if_not(frames, is_in_library);
    if (users != frames.end()) latest = *users;
    chosen.push_back(latest.empty() && !frames.empty() ? frames.front() : latest);
  }
  return chosen;
}

class Placer {
 public:
  explicit Placer(const std::vector<sass::Instruction>& code)
      : code_(code), frames_(users_frames(code)), counts_(code.size()) {
    for (std::size_t at = 0; at < code.size(); ++at) {
      starts_.try_emplace(code[at].routine, at);
      if (!code[at].is("CALL") || code[at].target < 0) continue;
      const std::string& called = code[code[at].target].routine;
      if (called != code[at].routine) calls_[called].push_back(at);
    }
  }

  std::vector<LineSamples> place(const std::vector<CodeSamples>& all) {
    for (const CodeSamples& samples : all) {
      if (index_of(samples) < code_.size()) counts_[index_of(samples)] += samples.count;
    }
    for (const CodeSamples& samples : all) {
      const std::size_t at = index_of(samples);
      const LineSamples some{
          .stall = samples.stall,
          .count = samples.count,
          .kind = at < code_.size() ? kind_of(code_[at]) : InstructionKind::other};
      // A warp that has ended waits for what it did before this instruction.
      add(samples.stall == "drain" && at > 0 ? at - 1 : at, some);
    }
    for (std::size_t at = 0; at < code_.size(); ++at) {
      const char* mark = mark_of(code_[at]);
      if (mark != nullptr && !is_compilers_routine(code_[at].routine)) add(at, {.mark = mark});
    }
    return placed_;
  }

 private:
  [[nodiscard]] std::size_t index_of(const CodeSamples& samples) const {
    const auto start = starts_.find(samples.function);
    return (start != starts_.end() ? start->second : 0) + samples.offset / instruction_bytes;
  }

  /// A routine's samples are shared out by how often its calls and their returns were sampled.
  void add_to_callers(const std::string& routine, const LineSamples& samples) {
    constexpr double if_unseen = 0.01;
    const auto weight = [&](std::size_t call) {
      return if_unseen + counts_[call] + counts_.at(call + 1);
    };
    double total = 0;
    for (const std::size_t call : calls_[routine]) total += weight(call);
    for (const std::size_t call : calls_[routine]) {
      LineSamples part = samples;
      part.count *= weight(call) / total;
      add(call, part);
    }
  }

  void add(std::size_t at, LineSamples samples) {
    if (at < code_.size() && is_compilers_routine(code_[at].routine))
      return add_to_callers(code_[at].routine, samples);
    if (at < code_.size() && !frames_[at].empty()) {
      const std::string& frame = frames_[at];
      samples.path = frame.substr(0, frame.rfind(':'));
      samples.line = std::strtoul(frame.c_str() + samples.path.size() + 1, nullptr, 10);
      if (is_in_library(frame))
        placed_.push_back({.path = samples.path, .line = samples.line, .mark = marks::library});
    }
    placed_.push_back(samples);
  }

  const std::vector<sass::Instruction>& code_;
  sass::Frames frames_;
  std::vector<double> counts_;
  std::map<std::string, std::size_t> starts_;              // Of each routine.
  std::map<std::string, std::vector<std::size_t>> calls_;  // To it.
  std::vector<LineSamples> placed_;
};

}  // namespace

std::vector<LineSamples> place_samples(const std::vector<sass::Instruction>& code,
                                       const std::vector<CodeSamples>& samples) {
  return Placer(code).place(samples);
}

std::vector<sass::Instruction> LineFinder::read(sass::Cubin& cubin,
                                                const std::string& function) const {
  std::error_code absent;
  std::string folder = std::filesystem::temp_directory_path(absent) / "culab-XXXXXX";
  if (nvdisasm_.empty() || !cubin.symbols().contains(function) ||
      ::mkdtemp(folder.data()) == nullptr)
    return {};
  const std::string& listing = cubin.listing_with(function, nvdisasm_, folder);
  std::filesystem::remove_all(folder, absent);
  return sass::read_instructions(listing, function);
}

std::vector<LineSamples> LineFinder::find(const std::string& kernel,
                                          const std::vector<CodeSamples>& samples) {
  std::map<std::pair<std::uint64_t, std::string>, std::vector<CodeSamples>> by_function;
  for (const CodeSamples& some : samples)
    by_function[{some.module, some.function.starts_with('$') ? kernel : some.function}].push_back(
        some);
  std::vector<LineSamples> all;
  for (const auto& [key, some] : by_function) {
    const auto& [checksum, function] = key;
    sass::Cubin& cubin = modules_.try_emplace(checksum, loaded_code(checksum)).first->second;
    std::ranges::move(place_samples(read(cubin, function), some), std::back_inserter(all));
    if (cubin.is_for_debugger()) all.push_back({.mark = marks::debug});
  }
  return all;
}

}  // namespace culab
