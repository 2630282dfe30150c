#include "capture/symbols.hpp"

#include <cxxabi.h>
#include <elf.h>

#include <algorithm>
#include <cstring>
#include <memory>

namespace culab::capture {
namespace {

/// All zeros if the file is too short.
template <class Item>
Item item_at(std::string_view file, std::uint64_t offset, std::size_t index = 0) {
  Item item{};
  if (offset <= file.size() && (index + 1) * sizeof item <= file.size() - offset)
    std::memcpy(&item, &file[offset + index * sizeof item], sizeof item);
  return item;
}

std::string text_at(std::string_view file, std::uint64_t offset) {
  const std::string_view rest = file.substr(std::min<std::uint64_t>(offset, file.size()));
  return std::string(rest.substr(0, rest.find('\0')));
}

}  // namespace

std::vector<CubinSymbol> symbols_of(std::string_view cubin) {
  std::vector<CubinSymbol> found;
  if (!cubin.starts_with(ELFMAG)) return found;
  const auto header = item_at<Elf64_Ehdr>(cubin, 0);
  const auto section_at = [&](std::size_t index) {
    return item_at<Elf64_Shdr>(cubin, header.e_shoff, index);
  };
  for (std::size_t index = 0; index < header.e_shnum; ++index) {
    const Elf64_Shdr table = section_at(index);
    if (table.sh_type != SHT_SYMTAB || table.sh_size > cubin.size()) continue;
    for (std::size_t number = 0; number < table.sh_size / sizeof(Elf64_Sym); ++number) {
      const auto symbol = item_at<Elf64_Sym>(cubin, table.sh_offset, number);
      if (symbol.st_size == 0 || symbol.st_shndx >= header.e_shnum) continue;
      const std::string section = text_at(
          cubin, section_at(header.e_shstrndx).sh_offset + section_at(symbol.st_shndx).sh_name);
      const bool is_function = ELF64_ST_TYPE(symbol.st_info) == STT_FUNC;
      if (is_function || section.starts_with(".nv.global") || section == ".nv.constant3")
        found.push_back(
            {text_at(cubin, section_at(table.sh_link).sh_offset + symbol.st_name), is_function});
    }
  }
  return found;
}

std::string plain_name(const std::string& symbol) {
  constexpr std::string_view static_prefix = "__nv_static_", private_scope = "_INTERNAL_";
  std::string name = symbol;
  if (name.starts_with(static_prefix)) {
    char* rest = nullptr;
    const std::size_t length = std::strtoul(&name[static_prefix.size()], &rest, 10);
    name.erase(0, rest - name.data() + length + 2);
  }
  const std::unique_ptr<char, void (*)(void*)> demangled(
      name.starts_with("_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr)
                             : nullptr,
      std::free);
  if (demangled) name = demangled.get();
  for (std::size_t at = 0;
       (at = name.find(private_scope, at)) != name.npos && name.find("::", at) != name.npos;)
    name.erase(at, name.find("::", at) + 2 - at);
  return name;
}

std::vector<std::string> parameter_types_in(std::string_view signature) {
  std::vector<std::string> types;
  if (!signature.ends_with(')')) return types;
  // From the end, since the name may have brackets too.
  int depth = 1;
  for (std::size_t end = signature.size() - 1, at = end; depth > 0 && at-- > 0;) {
    const char letter = signature[at];
    if (letter == ')' || letter == '>') ++depth;
    if (letter == '(' || letter == '<') --depth;
    if (depth > 1 || (depth == 1 && letter != ',')) continue;
    const std::size_t start = signature.find_first_not_of(' ', at + 1);
    types.emplace(types.begin(), signature.substr(start, end - start));
    end = at;
  }
  return types;
}

std::string find_twin(const std::vector<CubinSymbol>& symbols, const std::string& symbol) {
  if (std::ranges::count(symbols, symbol, &CubinSymbol::name) > 0) return symbol;
  const std::string plain = plain_name(symbol);
  const auto twin = std::ranges::find_if(
      symbols, [&](const CubinSymbol& other) { return plain_name(other.name) == plain; });
  return twin != symbols.end() ? twin->name : "";
}

bool is_named(const std::string& symbol, const std::string& wanted) {
  if (symbol == wanted) return true;
  const std::string name = plain_name(symbol);
  int depth = 0;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const bool starts_word = at == 0 || name[at - 1] == ' ' || name[at - 1] == ':';
    if (depth == 0 && starts_word && name.compare(at, wanted.size(), wanted) == 0) {
      const std::size_t end = at + wanted.size();
      if (end == name.size() || name[end] == '(' || name[end] == '<') return true;
    }
    if (name[at] == '(' || name[at] == '<') ++depth;
    if (name[at] == ')' || name[at] == '>') --depth;
  }
  return false;
}

}  // namespace culab::capture
