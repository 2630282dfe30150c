// Measures culab itself, for docs/performance.md. Usage: culab-benchmark [PART...]
//
// The parts from programs on need a GPU.

#include <cstdio>

#include "benchmarks/parts.hpp"

using namespace culab;
using namespace culab::test;

int main(int argc, char** argv) try {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // A part that is stopped keeps what it has measured.
  const Strings chosen(argv + 1, argv + argc);
  for (const auto& [name, part] : {std::pair{"limits", &limits},
                                   {"overhead", overhead},
                                   {"scale", scale},
                                   {"interrupt", interrupt},
                                   {"merge", merge},
                                   {"patterns", patterns},
                                   {"edit", edit},
                                   {"programs", programs},
                                   {"probes", probes},
                                   {"explain", explain},
                                   {"tune", tune},
                                   {"edit_kernel", edit_kernel},
                                   {"spin", spin},
                                   {"cold", cold},
                                   {"reference", reference},
                                   {"repeatability", repeatability}}) {
    if (chosen.empty() || has(chosen, name)) part();
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
