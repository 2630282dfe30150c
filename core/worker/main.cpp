// culab-worker: the only process that loads a plugin or touches CUDA. The runner starts it as
//
//   probe             list the GPUs
//   test [PLUGIN]     run a kernel on the first, and load the plugin's GPU code
//   describe PLUGIN   say what the plugin declares
//   describe-error N  say what CUDA's error number N means
//   find-cupti        say why CUPTI cannot be opened, if it cannot
//   serve PLUGIN      run jobs until the input ends

#include <cstdio>

#include "base/error.hpp"
#include "trace/cupti.hpp"
#include "worker/steps.hpp"

namespace culab {
namespace {

Probe test_gpu(const Strings& plugins) {
  try {
    const Gpu gpu;
    for (const std::string& path : plugins) {
      const Library library = load_library(path);
      const auto error = static_cast<cudaError_t>(
          library.entry.load_code != nullptr ? library.entry.load_code() : 0);
      if (is_architecture_error(error))
        return {{}, explain_architecture(library.info.build.architectures, gpu.card())};
      if (error != cudaSuccess) return {{}, describe_error(error)};
    }
    return {{gpu.card()}, ""};
  } catch (const Failure& failure) {
    return {{}, failure.what()};
  }
}

void serve(Channel& channel, const std::string& path) {
  WorkerState worker(channel, load_library(path));
  while (const auto job = channel.next_job()) run_job(worker, *job);
}

int work(const Strings& arguments) {
  Channel channel;
  const std::string& task = arguments.front();
  try {
    if (task == "probe") channel.send({.probe = probe_gpus()});
    if (task == "test") channel.send({.probe = test_gpu({arguments.begin() + 1, arguments.end()})});
    if (task == "describe") channel.send({.plugin = load_library(arguments.at(1)).info});
    if (task == "describe-error")
      channel.send(
          {.explanation = describe_error(static_cast<cudaError_t>(std::stoi(arguments.at(1))))});
    if (task == "find-cupti") channel.send({.explanation = open_cupti() ? "" : cupti_not_found});
    if (task == "serve") serve(channel, arguments.at(1));
    return 0;
  } catch (const UsageError& error) {
    channel.send({.refusal = error.what()});
    return 1;
  }
}

}  // namespace
}  // namespace culab

int main(int argc, char** argv) {
  if (argc < 2) {
    std::fputs("culab starts this program itself. Run culab instead.\n", stderr);
    return 2;
  }
  return culab::work({argv + 1, argv + argc});
}
