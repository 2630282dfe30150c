#include "subject/capture/sources.hpp"

#include <fmt/format.h>

#include <boost/tokenizer.hpp>

#include "base/error.hpp"
#include "build/compile.hpp"
#include "build/nvcc.hpp"
#include "build/toolkit.hpp"
#include "capture/symbols.hpp"
#include "model/compile_commands.hpp"
#include "model/json.hpp"
#include "model/kernel.hpp"

namespace culab {
namespace {

constexpr std::size_t most_candidates = 16;

Strings shell_words(const std::string& command) {
  const boost::tokenizer tokens(command, boost::escaped_list_separator<char>("\\", " \t\n", "\"'"));
  Strings words;
  for (const std::string& word : tokens) {
    if (!word.empty()) words.push_back(word);
  }
  return words;
}

/// Each as one word, such as -Iinclude or --maxrregcount=32.
Strings device_flags(Strings words, const os::Path& folder) {
  const Strings joined{"-D", "-U", "-I"}, kept{"-std",  "--std",          "-O",
                                               "-G",    "-use_fast_math", "--use_fast_math",
                                               "-expt", "--expt",         "--extended-lambda"};
  const Strings with_value{"isystem",  "include",   "maxrregcount", "fmad",         "ftz",
                           "prec-div", "prec-sqrt", "Xptxas",       "options-file", "optf"};
  Strings flags;
  for (std::size_t i = 0; i < words.size(); ++i) {
    std::string word = words[i];
    if (!word.starts_with('-')) continue;
    const std::size_t dashes = std::min(word.find_first_not_of('-'), word.size());
    const std::string name = word.substr(dashes, word.find('=') - dashes);
    const bool takes_value = has(with_value, name);
    if (i + 1 < words.size() && (has(joined, word) || (takes_value && !contains(word, "="))))
      word += (takes_value ? "=" : "") + words[++i];
    const auto starts_it = [&](const std::string& start) { return word.starts_with(start); };
    if (name == "options-file" || name == "optf") {
      flags = concat(
          flags, device_flags(shell_words(os::read_file(folder / word.substr(word.find('=') + 1))),
                              folder));
    } else if (name == "isystem") {
      flags.push_back("-I" + word.substr(word.find('=') + 1));
    } else if (takes_value || std::ranges::any_of(concat(joined, kept), starts_it)) {
      flags.push_back(word);
    }
  }
  return flags;
}

/// As a program is: C++17, or else C++20.
Compiled compile_candidate(SourceBuild& build, int architecture) {
  const auto attempt = [&](const Strings& flags) {
    Compiled compiled =
        compile({Product::cubin, {build.file}, flags, {}, build.folder, {architecture}});
    build.flags = flags;
    return compiled;
  };
  if (gives_standard(build.flags)) return attempt(build.flags);
  try {
    return attempt(concat({"-std=c++17"}, build.flags));
  } catch (const UsageError&) {
    return attempt(build.flags);
  }
}

os::Path common_folder(const Strings& files) {
  os::Path folder = os::Path(files[0]).parent_path();
  const auto lies_in_it = [&](const std::string& file) { return os::is_within(file, folder); };
  while (folder.has_relative_path() && !std::ranges::all_of(files, lies_in_it))
    folder = folder.parent_path();
  return folder;
}

/// Where its path starts, in a flag that names a folder of headers or a header. Otherwise 0.
std::size_t start_of_path(const std::string& flag) {
  return flag.starts_with("-I") ? 2 : flag.starts_with("-include=") ? flag.find('=') + 1 : 0;
}

/// That path, if one of the files is there.
std::optional<os::Path> used_path(const std::string& flag, const SourceBuild& build,
                                  const Strings& files) {
  if (start_of_path(flag) == 0) return std::nullopt;
  const os::Path path =
      weakly_canonical(build.folder / with_home(flag.substr(start_of_path(flag))));
  const auto is_there = [&](const std::string& file) { return os::is_within(file, path); };
  return std::ranges::any_of(files, is_there) ? std::optional(path) : std::nullopt;
}

/// Paths move with the copy, or are dropped if it includes nothing from there.
Strings flags_for_copy(const SourceBuild& build, const Strings& files, const os::Path& root) {
  Strings flags;
  for (const std::string& flag : build.flags) {
    if (start_of_path(flag) == 0) flags.push_back(flag);
    if (const auto path = used_path(flag, build, files))
      flags.push_back(flag.substr(0, start_of_path(flag)) +
                      path->lexically_relative(root).string());
  }
  return flags;
}

CopiedSource copy_build(const SourceBuild& build, const Compiled& compiled, const std::string& name,
                        const os::Path& to) {
  Strings files;
  for (const std::string& file : compiled.sources) files.push_back(canonical(os::Path(file)));
  Strings extent = files;
  for (const std::string& flag : build.flags) {
    if (const auto path = used_path(flag, build, files)) extent.push_back(*path);
  }
  const os::Path root = common_folder(extent);
  CopiedSource copied{.flags = flags_for_copy(build, files, root)};
  for (const std::string& file : files) {
    const std::string text = os::read_file(file);
    os::write_file(to / copied.files.emplace_back(os::Path(file).lexically_relative(root)), text);
    if (copied.to_edit.empty() && contains(text, "__global__") && contains(text, name))
      copied.to_edit = copied.files.back();
  }
  copied.file = copied.files[0];
  if (copied.to_edit.empty()) copied.to_edit = copied.file;
  return copied;
}

}  // namespace

std::vector<SourceBuild> find_compile_commands(const os::Path& executable) {
  std::vector<os::Path> folders;
  for (os::Path folder = canonical(executable).parent_path(); folder.has_relative_path();
       folder = folder.parent_path())
    folders.push_back(folder);
  folders.insert(folders.end(), {".", "build"});
  const auto holder = std::ranges::find_if(
      folders, [](const os::Path& folder) { return exists(folder / "compile_commands.json"); });
  if (holder == folders.end()) return {};

  std::vector<SourceBuild> builds;
  for (const CompileCommand& entry : from_json_text<std::vector<CompileCommand>>(
           os::read_file(*holder / "compile_commands.json"))) {
    const os::Path file = os::Path(entry.directory) / entry.file;
    if (file.extension() == ".cu" && exists(file))
      builds.push_back(
          {file, entry.directory,
           device_flags(entry.arguments.empty() ? shell_words(entry.command) : entry.arguments,
                        entry.directory)});
  }
  return builds;
}

CopiedSource copy_source_of(const std::string& symbol, int architecture,
                            std::vector<SourceBuild> candidates, const os::Path& to) {
  const std::string name = unqualified_name(short_kernel_name(symbol.c_str()));
  std::erase_if(candidates,
                [](const SourceBuild& build) { return build.file.extension() != ".cu"; });
  std::ranges::stable_partition(candidates, [&](const SourceBuild& build) {
    return contains(os::read_file(build.file), name);
  });
  candidates.resize(std::min(candidates.size(), most_candidates));
  std::string problem = candidates.empty() ? "its source file is not known. Name the file with "
                                             "--source, and give its compiler flags with -D and -I"
                                           : "it is in none of the program's .cu files";
  for (SourceBuild& build : candidates) {
    try {
      const Compiled compiled = compile_candidate(build, architecture);
      if (!capture::find_twin(capture::symbols_of(os::read_file(compiled.file)), symbol).empty())
        return copy_build(build, compiled, name, to);
    } catch (const UsageError& error) {
      problem =
          fmt::format("its source could not be compiled apart from the program: {}", error.what());
    }
  }
  return {.problem = problem};
}

}  // namespace culab
