#include "injected/own_code.hpp"

#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <string_view>
#include <vector>

#include "trace/actions.hpp"
#include "trace/ring.hpp"

namespace culab::injected {
namespace {

struct Stretch {
  std::uintptr_t start = UINTPTR_MAX, end = 0;

  [[nodiscard]] bool holds(std::uintptr_t address) const {
    return address >= start && address < end;
  }
};

struct Executable {
  std::uintptr_t base = 0;
  Stretch whole;
  std::vector<Stretch> runtime;  // Its private functions, which alone read clocks.
};

/// Empty if the file does not hold that many.
template <class Item>
std::vector<Item> read_items(int file, std::size_t offset, std::size_t bytes) {
  std::vector<Item> items(bytes / sizeof(Item));
  const auto wanted = static_cast<ssize_t>(items.size() * sizeof(Item));
  if (::pread(file, items.data(), wanted, static_cast<off_t>(offset)) != wanted) items.clear();
  return items;
}

std::vector<Stretch> find_runtime(int file, std::uintptr_t base) {
  std::vector<Stretch> functions;
  const auto header = read_items<Elf64_Ehdr>(file, 0, sizeof(Elf64_Ehdr));
  if (header.empty()) return functions;
  const auto sections =
      read_items<Elf64_Shdr>(file, header[0].e_shoff, header[0].e_shnum * sizeof(Elf64_Shdr));
  const auto table = std::ranges::find(sections, Elf64_Word{SHT_SYMTAB}, &Elf64_Shdr::sh_type);
  if (table == sections.end() || table->sh_link >= sections.size()) return functions;
  const Elf64_Shdr& strings = sections[table->sh_link];
  const auto names = read_items<char>(file, strings.sh_offset, strings.sh_size);
  for (const Elf64_Sym& symbol : read_items<Elf64_Sym>(file, table->sh_offset, table->sh_size)) {
    if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_name >= names.size()) continue;
    const std::string_view name(&names[symbol.st_name], names.size() - symbol.st_name);
    if (is_private_to_runtime(name))
      functions.push_back({base + symbol.st_value, base + symbol.st_value + symbol.st_size});
  }
  return functions;
}

Executable find_executable() {
  Executable found;
  if (std::string_view(program_invocation_short_name).starts_with("python")) return found;
  // The executable comes first, and its segments lie together.
  const auto look = [](dl_phdr_info* info, std::size_t /*size*/, void* argument) {
    auto& [base, whole, runtime] = *static_cast<Executable*>(argument);
    base = info->dlpi_addr;
    for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
      if (segment.p_type != PT_LOAD) continue;
      whole = {std::min(whole.start, base + segment.p_vaddr),
               std::max(whole.end, base + segment.p_vaddr + segment.p_memsz)};
    }
    return 1;
  };
  ::dl_iterate_phdr(look, &found);
  if (const int file = ::open("/proc/self/exe", O_RDONLY | O_CLOEXEC); file >= 0) {
    found.runtime = find_runtime(file, found.base);
    ::close(file);
  }
  std::ranges::sort(found.runtime, {}, &Stretch::start);
  return found;
}

const Executable* known = nullptr;

/// Not at the first reading, which may come from inside malloc, or start a timer.
[[gnu::constructor]] void read_executable() {
  if (std::getenv(clocks_variable) != nullptr || std::getenv(freeze_variable) != nullptr)
    known = new Executable(find_executable());
}

}  // namespace

bool is_own_code(const void* code) {
  if (known == nullptr) return false;
  const Executable& executable = *known;
  const auto address = reinterpret_cast<std::uintptr_t>(code);
  const auto after = std::ranges::upper_bound(executable.runtime, address, {}, &Stretch::start);
  return executable.whole.holds(address) &&
         (after == executable.runtime.begin() || !std::prev(after)->holds(address));
}

}  // namespace culab::injected
