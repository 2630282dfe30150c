// What nvcc is told when it compiles a plugin or a program.

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "build/nvcc.hpp"

namespace culab {
namespace {

constexpr int first_with_own_instructions = 90;

/// Whether the flag is there for nvcc to hand to another program, as the -O2 of `-Xptxas -O2` is.
bool is_passed_on(const Strings& flags, std::size_t index) {
  if (index == 0) return false;
  const std::string& before = flags[index - 1];
  return !contains(before, "=") && !contains(before, " ") &&
         (before.starts_with("-X") || (before.starts_with("--") && before.ends_with("-options")));
}

bool gives(const Strings& flags, std::initializer_list<std::string_view> starts) {
  for (std::size_t i = 0; i < flags.size(); ++i) {
    const auto starts_it = [&](std::string_view start) { return flags[i].starts_with(start); };
    if (!is_passed_on(flags, i) && std::ranges::any_of(starts, starts_it)) return true;
  }
  return false;
}

std::string machine_code(const std::string& name) {
  return fmt::format("-gencode=arch=compute_{0},code=sm_{0}", name);
}

/// Machine code with all of the card's instructions or, for a card that is newer than nvcc, PTX.
Strings flags_for_cards(const std::vector<int>& cards, const std::vector<int>& known) {
  if (cards.empty()) return {"-arch=sm_75"};
  Strings flags;
  for (const int card : cards) {
    int nearest = 0;
    for (const int number : known) {
      if (number <= card) nearest = std::max(nearest, number);
    }
    if (nearest == 0) continue;
    const std::string flag =
        nearest == card ? machine_code(fmt::format("{}{}", card,
                                                   card >= first_with_own_instructions ? "a" : ""))
                        : fmt::format("-gencode=arch=compute_{0},code=compute_{0}", nearest);
    add_once(flags, flag);
  }
  if (!flags.empty()) return flags;
  throw UsageError(
      fmt::format("this nvcc no longer compiles for sm_{}, which the GPU is. Install CUDA 12.9, "
                  "and set CUDA_HOME to it",
                  cards[0]));
}

/// `-arch=sm_90a` also asks for portable PTX, which cannot hold the instructions that it is for.
Strings without_portable_ptx(const Strings& flags) {
  Strings changed;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    const bool apart =
        (flags[i] == "-arch" || flags[i] == "--gpu-architecture") && i + 1 < flags.size();
    const std::string flag = apart ? flags[i] + "=" + flags[i + 1] : flags[i];
    const bool specific =
        (flag.starts_with("-arch=sm_") || flag.starts_with("--gpu-architecture=sm_")) &&
        (flag.ends_with('a') || flag.ends_with('f'));
    changed.push_back(specific ? machine_code(flag.substr(flag.rfind('_') + 1)) : flag);
    if (apart) ++i;
  }
  return changed;
}

}  // namespace

bool gives_standard(const Strings& flags) {
  return gives(flags, {"-std", "--std"});
}

Strings choose_flags(const Strings& requested, const std::vector<int>& cards,
                     const std::vector<int>& known) {
  const Strings given = without_portable_ptx(requested);
  Strings flags{"--extended-lambda", "--expt-relaxed-constexpr"};
  if (!gives_standard(given)) flags.emplace_back("-std=c++20");
  if (!gives(given, {"-O", "--optimize"})) flags.emplace_back("-O3");
  if (!gives(given, {"-G", "--device-debug"})) flags.emplace_back("-lineinfo");
  if (!gives(given, {"-arch", "--gpu-architecture", "-gencode", "--generate-code"}))
    std::ranges::copy(flags_for_cards(cards, known), std::back_inserter(flags));
  return concat(flags, given);
}

Strings without_architecture(const Strings& flags) {
  Strings rest;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    const std::string name = flags[i].substr(0, flags[i].find('='));
    const bool chooses =
        has({"-arch", "--gpu-architecture", "-code", "--gpu-code", "-gencode", "--generate-code"},
            name);
    if (!chooses || is_passed_on(flags, i)) {
      rest.push_back(flags[i]);
    } else if (name == flags[i]) {
      ++i;  // Its value follows.
    }
  }
  return rest;
}

Strings link_flags(const Strings& libraries) {
  Strings flags;
  for (const std::string& library : libraries) {
    const bool as_is = contains(library, "/") || library.starts_with('-') ||
                       library.ends_with(".a") || library.ends_with(".so");
    flags.push_back(as_is ? library : "-l" + library);
  }
  return flags;
}

}  // namespace culab
