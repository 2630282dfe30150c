#include "build/inputs.hpp"

#include <fmt/format.h>

#include <iomanip>
#include <set>
#include <sstream>

#include "base/digest.hpp"
#include "base/parallel.hpp"
#include "base/process.hpp"
#include "build/toolkit.hpp"

namespace culab {
namespace {

namespace fs = std::filesystem;

/// Libraries above this size are known by their size and date.
constexpr std::size_t largest_file_to_read = std::size_t{1} << 20;

/// What nvcc would do, with its options files and the flags from the environment applied.
struct DryRun {
  Strings environment;
  Strings steps;  // Commands for a shell.
};

DryRun dry_run(const NvccCall& call) {
  Strings command = call.command;
  // With --keep, the names of intermediate files hold no process id.
  command.insert(command.begin() + 1, {"--dryrun", "--keep", "--keep-dir", call.scratch});
  const os::Completed nvcc = os::run({command, {"TMPDIR=" + call.scratch.string()}, call.folder});
  DryRun plan;
  for (const std::string& line : split(nvcc.out + nvcc.err, '\n')) {
    if (!line.starts_with("#$ ")) continue;
    const std::string text = line.substr(3);
    (text.find('=') < text.find(' ') ? plan.environment : plan.steps).push_back(text);
  }
  return plan;
}

/// Expanding the macros of Thrust takes ten times as long as following its directives, and tells
/// nothing more. The second command is for code that needs it, such as `#if __COUNTER__`.
std::string preprocess(const std::string& step, const DryRun& plan, const os::Path& folder) {
  const std::string script =
      fmt::format("{0} -fdirectives-only || {0}", step.substr(0, step.rfind(" -o ")));
  return os::run({{"/bin/sh", "-c", script}, plan.environment, folder}).out;
}

/// The preprocessor writes `# 1 "file" 1` as it enters each file.
Strings files_entered(std::string_view text) {
  constexpr std::string_view marker = "\n# 1 ";
  Strings files;
  for (std::size_t at = 0; (at = text.find(marker, at)) != std::string::npos;) {
    at += marker.size();
    std::istringstream line(std::string(text.substr(at, text.find('\n', at) - at)));
    std::string file;
    if (int flag = 0; line >> std::quoted(file) >> flag && flag == 1) files.push_back(file);
  }
  return files;
}

std::string digest_without(const std::string& part, std::string_view text) {
  std::string digests;
  for (std::size_t at = 0; (at = text.find(part)) != std::string::npos;) {
    digests += digest(text.substr(0, at));
    text.remove_prefix(at + part.size());
  }
  return digest(digests + digest(text));
}

/// Each once, and none that is temporary or gone.
Strings real_paths(const Strings& names, const NvccCall& call) {
  const std::string scratch = fs::canonical(call.scratch) / "";
  std::set<std::string> seen_names, seen_paths;
  Strings paths;
  for (const std::string& name : names) {
    if (!seen_names.insert(name).second) continue;
    std::error_code gone;
    const std::string path = fs::canonical(call.folder / name, gone);
    if (!gone && !path.starts_with(scratch) && seen_paths.insert(path).second)
      paths.push_back(path);
  }
  return paths;
}

/// The linker writes a Makefile rule, with the target on the first line and then a file on each.
Strings read_dependencies(const os::Path& rule) {
  Strings files;
  const Strings lines = split(os::read_file(rule), '\n');
  for (std::size_t i = 1; i < lines.size() && !lines[i].empty(); ++i) {
    std::string file =
        trimmed(lines[i].substr(0, lines[i].size() - (lines[i].ends_with('\\') ? 1 : 0)));
    for (std::size_t at = 0; (at = file.find("\\ ")) != std::string::npos;) file.erase(at, 1);
    files.push_back(file);
  }
  return files;
}

}  // namespace

CompilerInputs find_compiler_inputs(const NvccCall& call) {
  const DryRun plan = dry_run(call);
  Strings passes = plan.steps;
  std::erase_if(passes, [](const std::string& step) { return !contains(step, " -E "); });
  Strings digests(passes.size());
  std::vector<Strings> headers(passes.size());
  os::on_all_cores(passes.size(), [&](std::size_t pass) {
    const std::string text = preprocess(passes[pass], plan, call.folder);
    digests[pass] = digest_without(call.scratch, text);
    headers[pass] = files_entered(text);
  });

  Strings names = find_options_files(call.command, call.folder);
  for (const Strings& more : headers) names = concat(names, more);
  return {real_paths(names, call), digest_without(call.scratch, join(plan.steps, "\n")),
          digest(join(digests, ""))};
}

std::optional<Strings> find_linker_inputs(const NvccCall& call) {
  const os::Path archive = call.scratch / "empty.a", rule = call.scratch / "linked";
  os::write_file(archive, "!<arch>\n");
  Strings command = call.command;
  command.insert(command.begin() + 1,
                 {"--no-device-link", archive, "-o", call.scratch / "empty",
                  "-Xlinker=--unresolved-symbols=ignore-all,--dependency-file=" + rule.string()});
  const os::Completed nvcc = os::run({command, {"TMPDIR=" + call.scratch.string()}, call.folder});
  if (!nvcc.exit.ok() || !exists(rule)) return std::nullopt;
  return real_paths(concat(read_dependencies(rule), find_options_files(command, call.folder)),
                    call);
}

Strings own_files(Strings files) {
  std::erase_if(files, is_foreign_file);
  return files;
}

std::string digest_of_files(const Strings& files) {
  std::string all;
  for (const std::string& file : files) {
    all += file;
    std::error_code gone;
    const auto size = fs::file_size(file, gone);
    if (gone) continue;
    all += size > largest_file_to_read
               ? fmt::format("{}:{}", size, fs::last_write_time(file).time_since_epoch().count())
               : digest(os::read_file(file));
  }
  return digest(all);
}

std::string digest_of_source(const os::Path& file) {
  std::string text = exists(file) ? os::read_file(file) : "";
  std::erase(text, '\r');
  return digest(text);
}

}  // namespace culab
