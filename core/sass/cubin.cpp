#include "sass/cubin.hpp"

#include <elf.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <span>
#include <sstream>
#include <vector>

namespace culab::sass {
namespace {

/// nvdisasm takes a quarter of a second to start, so a module up to this size is listed whole.
constexpr std::size_t most_bytes_at_once = 1 << 20;

std::string output_of(std::vector<std::string> command, const std::string& file) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  char* no_environment = nullptr;

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, file.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
  ::posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  if (::posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), &no_environment) ==
      0)
    ::waitpid(child, nullptr, 0);
  ::posix_spawn_file_actions_destroy(&actions);
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

}  // namespace

Cubin::Cubin(std::string_view image) : image_(image) {
  if (!image.starts_with(ELFMAG)) return;
  const char* bytes = image_.data();
  const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(bytes);
  const std::span sections(reinterpret_cast<const Elf64_Shdr*>(bytes + header.e_shoff),
                           header.e_shnum);
  for (const Elf64_Shdr& section : sections) {
    const std::string_view name = bytes + sections[header.e_shstrndx].sh_offset + section.sh_name;
    has_lines_ |= name == ".debug_line";
    is_for_debugger_ |= name == ".nv_debug_info_reg_sass";
    if (section.sh_type != SHT_SYMTAB) continue;
    const auto* table = reinterpret_cast<const Elf64_Sym*>(bytes + section.sh_offset);
    for (std::size_t number = 0; number < section.sh_size / sizeof(Elf64_Sym); ++number)
      symbols_[bytes + sections[section.sh_link].sh_offset + table[number].st_name] = number;
  }
}

const std::string& Cubin::listing_with(const std::string& symbol, const std::string& nvdisasm,
                                       const std::string& folder) {
  const bool whole = image_.size() <= most_bytes_at_once;
  if (!whole || listing_.empty()) {
    const std::string file = folder + "/" + std::to_string(::getpid());
    std::ofstream(file + ".cubin", std::ios::binary) << image_;
    std::vector<std::string> command{nvdisasm, "--print-code", "--print-line-info-inline",
                                     "--no-dataflow", file + ".cubin"};
    if (!whole) command.insert(command.end(), {"-fun", std::to_string(symbols_[symbol])});
    listing_ = output_of(command, file + ".sass");
  }
  return listing_;
}

}  // namespace culab::sass
