#include "subject/program/trace/debug_info.hpp"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <algorithm>
#include <boost/core/demangle.hpp>

namespace culab {
namespace {

/// libdw's own search for separate debug files may ask a server.
int find_no_debug_file(Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*, const char*,
                       GElf_Word, char**) {
  return -1;
}

const Dwfl_Callbacks local_only{.find_debuginfo = find_no_debug_file,
                                .section_address = dwfl_offline_section_address};

Dwarf* dwarf_of(Dwfl_Module* module) {
  Dwarf_Addr bias = 0;
  return dwfl_module_getdwarf(module, &bias);
}

/// A C function named "f" must not become "float".
std::string demangled(const char* symbol) {
  if (symbol == nullptr) return "";
  return std::string_view(symbol).starts_with("_Z") ? boost::core::demangle(symbol) : symbol;
}

std::string name_of_function(Dwarf_Die& function) {
  Dwarf_Attribute name{};
  const char* linkage =
      dwarf_formstring(dwarf_attr_integrate(&function, DW_AT_linkage_name, &name));
  return demangled(linkage != nullptr ? linkage : dwarf_diename(&function));
}

/// Those in which the address lies, outermost first.
std::vector<Dwarf_Die> find_inlined_calls(Dwarf_Die scope, Dwarf_Addr address) {
  std::vector<Dwarf_Die> calls;
  for (bool more = dwarf_child(&scope, &scope) == 0; more;) {
    const bool holds_it = dwarf_haspc(&scope, address) > 0;
    if (holds_it && dwarf_tag(&scope) == DW_TAG_inlined_subroutine) calls.push_back(scope);
    more = (holds_it ? dwarf_child(&scope, &scope) : dwarf_siblingof(&scope, &scope)) == 0;
  }
  return calls;
}

Frame frame_in(Dwarf_Die& unit, const char* file, int line) {
  Dwarf_Attribute attribute{};
  const char* folder = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
  if (file == nullptr) return {};
  return {os::Path(folder != nullptr ? folder : "") / file, line};
}

Frame line_at(Dwarf_Die& unit, Dwarf_Addr address) {
  Dwarf_Line* row = dwarf_getsrc_die(&unit, address);
  int line = 0;
  dwarf_lineno(row, &line);
  return frame_in(unit, dwarf_linesrc(row, nullptr, nullptr), line);
}

Frame place_of_call(Dwarf_Die& unit, Dwarf_Die& call) {
  Dwarf_Attribute attribute{};
  Dwarf_Word file = 0, line = 0;
  Dwarf_Files* files = nullptr;
  dwarf_formudata(dwarf_attr(&call, DW_AT_call_file, &attribute), &file);
  dwarf_formudata(dwarf_attr(&call, DW_AT_call_line, &attribute), &line);
  dwarf_getsrcfiles(&unit, &files, nullptr);
  return frame_in(unit, dwarf_filesrc(files, file, nullptr, nullptr), static_cast<int>(line));
}

}  // namespace

std::map<std::uint64_t, FunctionSymbol> find_functions(const os::Path& file,
                                                       std::string_view prefix) {
  const std::unique_ptr<Dwfl, void (*)(Dwfl*)> session(dwfl_begin(&local_only), dwfl_end);
  Dwfl_Module* module = dwfl_report_elf(session.get(), file.c_str(), file.c_str(), -1, 0, true);
  dwfl_report_end(session.get(), nullptr, nullptr);
  std::map<std::uint64_t, FunctionSymbol> functions;
  for (int index = 1, count = dwfl_module_getsymtab(module); index < count; ++index) {
    GElf_Sym symbol{};
    GElf_Addr start = 0;
    const char* name =
        dwfl_module_getsym_info(module, index, &symbol, &start, nullptr, nullptr, nullptr);
    if (name != nullptr && GELF_ST_TYPE(symbol.st_info) == STT_FUNC &&
        std::string_view(name).starts_with(prefix))
      functions[start] = {start + symbol.st_size, name};
  }
  return functions;
}

/// libdw can look an address up by itself, but not in what clang builds, and it misses lambdas.
DebugInfo::DebugInfo(const os::Path& file) : session_(dwfl_begin(&local_only), dwfl_end) {
  module_ = dwfl_report_elf(session_.get(), file.c_str(), file.c_str(), -1, 0, true);
  dwfl_report_end(session_.get(), nullptr, nullptr);
  const auto note = [](Dwarf_Die* function, void* functions) -> int {
    Dwarf_Addr base = 0, start = 0, end = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(function, next, &base, &start, &end)) > 0;) {
      if (start == 0) continue;  // The linker dropped this copy.
      static_cast<decltype(functions_)*>(functions)->try_emplace(
          start, Function{end, dwarf_dieoffset(function)});
    }
    return DWARF_CB_OK;
  };
  Dwarf_Addr bias = 0;
  for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module_, unit, &bias)) != nullptr;)
    dwarf_getfuncs(unit, note, &functions_, 0);
}

std::vector<Symbol> DebugInfo::at(std::uint64_t address) const {
  if (module_ == nullptr) return {};
  const auto after = functions_.upper_bound(address);
  if (after == functions_.begin() || std::prev(after)->second.end <= address)
    return {{demangled(dwfl_module_addrname(module_, address))}};

  Dwarf_Die function{}, unit{};
  dwarf_offdie(dwarf_of(module_), std::prev(after)->second.offset, &function);
  dwarf_diecu(&function, &unit, nullptr, nullptr);
  std::vector<Symbol> symbols{{name_of_function(function)}};
  for (Dwarf_Die& call : find_inlined_calls(function, address)) {
    symbols.back().frame = place_of_call(unit, call);
    symbols.push_back({name_of_function(call)});
  }
  symbols.back().frame = line_at(unit, address);
  std::ranges::reverse(symbols);
  return symbols;
}

}  // namespace culab
