// The longer texts of --help: what culab is for, and examples of each command.
#pragma once

namespace culab::cli::help {

constexpr const char* summary =
    R"(culab finds what is wrong with CUDA code, and why it is slow. Give it a program, a kernel
or a Python function. It looks for races and out-of-bounds accesses, checks the output,
times it, and writes a report.
)";

constexpr const char* overview = R"(Examples:
  Check a program for bugs, and see where its time goes:
    culab run app.cu
  Learn whether an edit gives the same output, and whether it is faster:
    culab run edited.cu --reference app.cu
  Learn why a kernel is slow, from hardware counters:
    culab run app.cu --explain
  Compare kernels in C++, starting from an example that you edit:
    culab new mine && culab run mine/mine.yaml
  Compare Triton or CUDA kernels with PyTorch, in a file that imports culab:
    culab run kernels.py
  Tune block or tile sizes, with a config that has a 'tune' key (see culab run --help):
    culab run tune.yaml
  Share a report, with the sources that it takes to run it again:
    culab run app.cu --with-source --out findings
  Gate a pull request on two runs' folders; this exits with 1 if anything got slower:
    culab compare before after --strict

'culab COMMAND --help' lists a command's options. If nothing runs, try 'culab doctor'.)";

constexpr const char* run = R"(Examples:
  culab run app.cu -- --steps 100          Check a program; its arguments follow --
  culab run main.cu --source solver.cu     Check a program of several files
  culab run edited.cu --reference app.cu   Check and time an edit against the original
  culab run kernels.py                     Compare the Python functions in a plugin
  culab run fill --set elements=1e6        Run a plugin that 'culab list' shows
  culab run tune.yaml                      Run a config, such as this one:

    experiments:
      - plugin: matmul
        variants: [cublas, registers]
        tune: {variant: registers, over: {BM: [64, 128], BN: [64, 128]}}

Terms:
  program     Code that runs by itself: a source with main(), an executable or a script
  plugin      A .cu or .py file that gives culab kernels to call, and their expected output
  variant     One version of the code; variants are compared with each other
  case        One set of sizes or other parameters
  check run   An extra run of a program, for example under compute-sanitizer. It is kept
              from changing your files and from reaching the network

Exit codes: 0 if all that ran did as expected; 1 if something failed; 2 for a mistake in the
command or config; 3 if nothing could run, or --strict was not met; 130 if interrupted.)";

constexpr const char* check = R"(Example:
  culab check speed.yaml

This needs no GPU. To look for bugs in the code, use 'culab run'.)";

constexpr const char* capture = R"(Example:
  culab capture app.cu --kernel solve --out hot -- 1024   Save a launch and its inputs
  culab run hot                                           Check and time your edit of it)";

constexpr const char* list =
    R"(A plugin is a file that gives culab kernels to call, and their expected output.

Examples:
  culab list          List the plugins that come with culab
  culab list matmul   Show one plugin's parameters, variants and metrics)";

constexpr const char* report = R"(Example:
  culab report findings --config retitled.yaml)";

constexpr const char* compare = R"(Example:
  culab run speed.yaml --out before   On the old code
  culab run speed.yaml --out after    On the new code
  culab compare before after --threshold 5% --strict

Exit codes: 0 if no regression was found; 1 if anything got slower or newly fails; 3 if
nothing could be compared, a run is unfinished, or --strict was not met.)";

constexpr const char* merge = R"(Example:
  culab run speed.yaml --shard 1/2 --out part1
  culab run speed.yaml --shard 2/2 --out part2
  culab merge part1 part2 --out whole)";

constexpr const char* create = R"(Example:
  culab new mine             Writes mine/mine.cu, mine/mine.yaml and mine/CMakeLists.txt
  culab run mine/mine.yaml)";

}  // namespace culab::cli::help
