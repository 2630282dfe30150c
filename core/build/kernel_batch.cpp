#include "build/kernel_batch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "base/process.hpp"
#include "base/system.hpp"
#include "build/compile.hpp"
#include "build/nvcc.hpp"
#include "build/toolkit.hpp"

namespace culab {
namespace {

using Indices = std::vector<std::size_t>;

constexpr std::string_view pointer_prefix = "culab_kernel_";
constexpr std::size_t most_quoted_letters = 600;

/// The name of the file that nvcc believes the instance to be in.
std::string label_of(std::size_t index) {
  return fmt::format("instance-{}.cu", index);
}

std::string define(const Param& macro) {
  const std::string value = plain_value(macro.value);
  // `#pragma unroll` expands no macros, so Kernel Tuner makes constants of these.
  if (contains(macro.name, "loop_unroll_factor"))
    return fmt::format("constexpr int {} = {};\n", macro.name, value);
  return fmt::format("#define {} {}\n", macro.name, value);
}

std::string include_with(const Params& macros, const os::Path& source) {
  // Files that were written for Kernel Tuner keep their own values under `#ifndef kernel_tuner`.
  std::string text = macros.empty() ? "" : "#define kernel_tuner 1\n";
  for (const Param& macro : macros) text += define(macro);
  return text + fmt::format("#include \"{}\"\n", source.string());
}

/// Saves the text as a source in `scratch`, and gives the arguments with which nvcc reads it.
Strings save_source(const std::string& text, const os::Path& scratch) {
  const os::Path source = scratch / "kernels.cu", sdk = scratch / "sdk";
  std::filesystem::create_directory_symlink(os::installation() / "include", sdk);
  os::write_file(source, text);
  return {"-I", sdk, source};
}

/// For each instance, a host function makes nvcc's errors name it, and a pointer shows its symbol.
std::string write_source(const KernelBatch& batch, const Indices& chosen) {
  std::string text = include_with(batch.instances[chosen[0]].macros, batch.source);
  for (const std::size_t index : chosen) {
    text += fmt::format(
        "#line 1 \"{0}\"\n"
        "void* culab_instantiate_{1}() {{ return (void*)({2}); }}\n"
        "__device__ void* {3}{1} = (void*)({2});\n",
        label_of(index), index, batch.instances[index].expression, pointer_prefix);
  }
  return text;
}

/// Takes the pointers out of the PTX, so that the code is what a plugin's own build would make.
std::map<std::size_t, std::string> take_symbols(std::string& ptx) {
  std::map<std::size_t, std::string> symbols;
  const std::string opening = fmt::format(".u64 {}", pointer_prefix);
  for (std::size_t at = 0; (at = ptx.find(opening, at)) != std::string::npos;) {
    const std::size_t start = ptx.rfind('\n', at) + 1, end = ptx.find(';', at);
    const std::size_t symbol = ptx.find("= ", at) + 2;
    symbols[std::stoul(ptx.substr(at + opening.size(), 20))] = ptx.substr(symbol, end - symbol);
    ptx.erase(start, end + 1 - start);
    at = start;
  }
  return symbols;
}

struct CompilerCall {
  std::string code;  // Empty if it failed.
  std::map<std::size_t, std::string> symbols;
  std::string printed;
};

CompilerCall call_nvcc(const KernelBatch& batch, const Indices& chosen) {
  const os::TemporaryFolder scratch;
  const os::Path ptx = scratch.path() / "kernels.ptx", fatbin = scratch.path() / "kernels.fatbin";
  CompilerCall call;
  const auto run = [&](const Strings& arguments) {
    const os::Completed nvcc = os::run(
        {concat(batch.command, arguments), {"TMPDIR=" + scratch.path().string()}, batch.folder});
    call.printed += nvcc.out + nvcc.err;
    if (!nvcc.exit.ok() && call.printed.empty()) call.printed = "nvcc " + describe(nvcc.exit);
    return nvcc.exit.ok();
  };
  const Strings source = save_source(write_source(batch, chosen), scratch.path());
  if (!run(concat(source, {"-ptx", "-o", ptx}))) return call;

  std::string text = os::read_file(ptx);
  call.symbols = take_symbols(text);
  os::write_file(ptx, text);
  if (run({"-fatbin", ptx, "-o", fatbin})) call.code = os::read_file(fatbin);
  return call;
}

/// The compiler's first error, without this machine's folders.
std::string first_error(const CompilerCall& call) {
  const Strings lines = split(call.printed, '\n');
  const auto error = std::ranges::find_if(lines, [](const std::string& line) {
    return contains(line, "error") || contains(line, "fatal");
  });
  std::string text = error != lines.end() ? *error : trimmed(call.printed);
  if (text.starts_with('/')) text.erase(0, text.rfind('/', text.find(": ")) + 1);
  if (text.starts_with("instance-")) text.erase(0, text.find(": ") + 2);
  return shortened(text, most_quoted_letters);
}

/// Empty if there is none.
std::string find_problem(const KernelBatch& batch, std::size_t index, const CompilerCall& call) {
  const KernelInstance& instance = batch.instances[index];
  const std::string file = batch.source.filename();
  for (const Param& macro : instance.macros) {
    const std::string why = explain_redefined(macro.name, call.printed, batch.source);
    if (!why.empty()) return why + ".";
  }
  if (call.code.empty()) return fmt::format("It does not compile: {}", first_error(call));
  if (call.symbols.contains(index)) return "";
  return fmt::format("{} is not a __global__ function of {}.", instance.expression, file);
}

bool is_named_in_errors(std::size_t index, const CompilerCall& call) {
  const auto symbol = call.symbols.find(index);
  return contains(call.printed, label_of(index)) ||
         (symbol != call.symbols.end() && contains(call.printed, "'" + symbol->second + "'"));
}

}  // namespace

KernelBatch batch_for(const KernelSources& sources, std::size_t kernel,
                      const std::vector<int>& architectures) {
  const os::Path nvcc = find_cuda_tool("nvcc").value_or("nvcc");
  const Strings flags =
      choose_flags(without_architecture(sources.flags), architectures, known_architectures(nvcc));
  return {sources.paths[kernel], sources.folder, concat({nvcc}, flags)};
}

CompilerInputs find_kernel_inputs(const KernelBatch& batch, const Params& macros) {
  const os::TemporaryFolder scratch;
  const Strings source = save_source(include_with(macros, batch.source), scratch.path());
  return find_compiler_inputs(
      {concat(concat(batch.command, {"-fatbin"}), source), batch.folder, scratch.path()});
}

void compile_batch(const KernelBatch& batch,
                   const std::function<void(std::size_t, const CompiledInstance&)>& take) {
  std::vector<Indices> groups{Indices(batch.instances.size())};
  std::iota(groups[0].begin(), groups[0].end(), 0);
  while (!groups.empty()) {
    const Indices group = groups.back();
    groups.pop_back();
    CompilerCall call = call_nvcc(batch, group);
    if (!call.code.empty() || group.size() == 1) {
      for (const std::size_t index : group) {
        const std::string problem = find_problem(batch, index, call);
        take(index, problem.empty() ? CompiledInstance{call.code, call.symbols[index]}
                                    : CompiledInstance{.problem = problem});
      }
      continue;
    }

    // Those that the errors name go alone, for errors of their own. If they name none, all do.
    const auto is_named = [&](std::size_t index) { return is_named_in_errors(index, call); };
    const bool names_none = std::ranges::none_of(group, is_named);
    Indices others;
    for (const std::size_t index : group) {
      if (names_none || is_named(index)) {
        groups.push_back({index});
      } else {
        others.push_back(index);
      }
    }
    if (!others.empty()) groups.push_back(others);
  }
}

}  // namespace culab
